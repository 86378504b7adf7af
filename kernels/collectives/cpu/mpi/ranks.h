/* Open MPI's processes as a team. This folder is below the depth that the libc-only library is built from. */
#ifndef KERNLAP_COLLECTIVES_CPU_MPI_RANKS_H
#define KERNLAP_COLLECTIVES_CPU_MPI_RANKS_H

#include "collectives/team.h"

/* For a team_backend. Outside mpirun, the first runs the program again under it. */
int mpi_assemble(struct team *team, struct arena *arena, int wanted, char **argv, struct error *err);
int mpi_disband(struct error *err);
int mpi_share(void *all, const void *mine, size_t bytes, struct error *err);

/* 0 for MPI_SUCCESS, or else -1 with `err` naming the call. */
int mpi_check(int status, const char *call, struct error *err);

#endif
