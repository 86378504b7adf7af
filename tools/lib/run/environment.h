/* The environment that commands run in. */
#ifndef KERNLAP_RUN_ENVIRONMENT_H
#define KERNLAP_RUN_ENVIRONMENT_H

#include "base/pairs.h"

struct environment {
    struct pairs inherited; /* ours, less the CI's tokens and control files */
    const char *tools;      /* the folder of this program */
};

struct environment environment_inherit(struct arena *arena);

/* The value that a command with these variables of its own would see, or NULL. */
const char *environment_get(const struct environment *environment, const struct pairs *own, const char *name);

/* For exec. The tools' folder comes first on PATH. `results` is $KERNLAP_RESULTS, or NULL for none. */
char **environment_build(struct arena *arena, const struct environment *environment, const struct pairs *own,
                         const char *results);

/* Hides the values of variables whose names suggest a secret. A reason quotes a log, and is then published.
 */
const char *environment_redact(struct arena *arena, const char *text);

#endif
