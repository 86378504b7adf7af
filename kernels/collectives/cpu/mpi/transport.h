/* MPI's collectives on a thread of their own, as NCCL's are on a stream. Open MPI's non-blocking ones advance
 * only inside its own calls, so they would overlap nothing. */
#ifndef KERNLAP_COLLECTIVES_CPU_MPI_TRANSPORT_H
#define KERNLAP_COLLECTIVES_CPU_MPI_TRANSPORT_H

#include "collectives/team.h"

extern const struct transport mpi_transport;

#endif
