/* The environment that commands run in. */
#ifndef KERNLAP_RUN_ENVIRONMENT_H
#define KERNLAP_RUN_ENVIRONMENT_H

#include "base/pairs.h"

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

/* For exec. A side's variables win over a command's own, and the tools' folder is put on PATH.
 * $KERNLAP_RESULTS and $KERNLAP_FILES are `stem` with the endings above, unless that is NULL. */
char **environment_build(struct arena *arena, const struct environment *environment, const struct pairs *own,
                         const struct pairs *side, const char *stem);

#endif
