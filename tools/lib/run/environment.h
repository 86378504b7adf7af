/* The environment that commands run in. */
#ifndef KERNLAP_RUN_ENVIRONMENT_H
#define KERNLAP_RUN_ENVIRONMENT_H

#include "base/pairs.h"

/* It names the file in which `setup` leaves variables for the commands after it. */
#define SETUP_ENV_VARIABLE "KERNLAP_ENV"

#define RESULTS_ENDING ".jsonl"
#define FILES_ENDING ".files"

struct environment {
    struct pairs inherited; /* ours, less the CI's tokens and control files */
    const char *tools;      /* the folder of this program */
};

/* All of ours. */
struct pairs environment_own(struct arena *arena);

struct environment environment_inherit(struct arena *arena);

/* The value that a command with these variables of its own would see, or NULL. */
const char *environment_get(const struct environment *environment, const struct pairs *own, const char *name);

/* What one side of a pair adds to the environment of its commands. A zeroed one adds nothing. */
struct overlay {
    struct pairs defaults;   /* a command's own variables win over these */
    struct pairs variables;  /* these win over its own */
    struct pairs python;     /* and these over those */
    struct pairs from_setup; /* what `setup` wrote to $KERNLAP_ENV wins over all but `variables` */
    const char *first_on_path, *first_on_python_path;
};

/* For exec. The tools' folder is put on PATH.
 * $KERNLAP_RESULTS and $KERNLAP_FILES are `stem` with the endings above, unless that is NULL. */
char **environment_build(struct arena *arena, const struct environment *environment, const struct pairs *own,
                         const struct overlay *side, const char *stem);

#endif
