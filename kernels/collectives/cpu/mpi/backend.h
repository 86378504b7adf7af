/* The CPU as a team: Open MPI's ranks, each computing with OpenBLAS on one thread. */
#ifndef KERNLAP_COLLECTIVES_CPU_MPI_BACKEND_H
#define KERNLAP_COLLECTIVES_CPU_MPI_BACKEND_H

#include "collectives/team.h"

extern const struct team_backend cpu_team;

#endif
