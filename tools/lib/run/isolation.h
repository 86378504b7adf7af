/* Keeps the two sides of a pair from sharing what they install or compile. Otherwise both would run whichever
 * side's code came last, and a slowdown would read `same`. Private to this folder. */
#ifndef KERNLAP_RUN_ISOLATION_H
#define KERNLAP_RUN_ISOLATION_H

#include "run/environment.h"
#include "run/sides.h"

/* Points the side's caches of compiled kernels into `side->state`, and leaves those of downloads where they
 * were. `suite_env` is that of its suite. */
void isolation_set_caches(struct arena *arena, struct side_place *side, const struct environment *environment,
                          const struct pairs *suite_env);

/* The commands that make the side's Python environment, and that seal it after its `setup`. They must
 * run without that environment. `strangers` are the folders whose code the side must not import. */
int isolation_make_python(struct arena *arena, struct command *command, const struct side_place *side,
                          struct error *err);
struct command isolation_seal_python(struct arena *arena, const struct side_place *side,
                                     const struct strings *strangers);

/* Whether the first of those commands began its work. If not, the host has no Python that could install. */
bool isolation_has_python(struct arena *arena, const struct side_place *side);

/* From now on the side's commands use its Python environment, or do not. */
void isolation_use_python(struct arena *arena, struct side_place *side, const struct environment *environment,
                          bool use);

#endif
