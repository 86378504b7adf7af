/* The two sides of a paired run: each a folder and an environment. */
#ifndef KERNLAP_RUN_SIDES_H
#define KERNLAP_RUN_SIDES_H

#include "model/attempt.h"

/* As the command line gives it. */
struct side_options {
    const char *folder;
    struct strings env; /* each "NAME=VALUE" */
};

/* A zeroed one is where run-shard itself is. */
struct side_place {
    const char *folder; /* absolute */
    struct pairs env;
};

int sides_resolve(struct arena *arena, struct side_place places[SIDE_COUNT],
                  const struct side_options options[SIDE_COUNT], bool paired, struct error *err);

#endif
