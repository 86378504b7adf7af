/* Ranks as child processes that talk through shared memory, so that a GPU host needs no MPI. */
#ifndef KERNLAP_COLLECTIVES_FORKED_H
#define KERNLAP_COLLECTIVES_FORKED_H

#include "collectives/team.h"

/* Starts `team->size` children, and returns in each with its rank set. The parent waits for them and exits.
 * The first to fail gives it its status, and the rest are then killed. */
int forked_start(struct team *team, struct error *err);

/* For a team_backend. */
int forked_share(void *all, const void *mine, size_t bytes, struct error *err);
int forked_disband(struct error *err);

#endif
