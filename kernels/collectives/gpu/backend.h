/* The visible GPUs as a team: a process for each, with NCCL and cuBLAS, or RCCL and hipBLAS. */
#ifndef KERNLAP_COLLECTIVES_GPU_BACKEND_H
#define KERNLAP_COLLECTIVES_GPU_BACKEND_H

#include "collectives/team.h"

extern const struct team_backend gpu_team;

#endif
