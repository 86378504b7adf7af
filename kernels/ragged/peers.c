#include "ragged/peers.h"

#include "collectives/operand.h"

enum { PART_MULTIPLE = 16 }; /* in bytes. NCCL is slower on parts that are not aligned */

int peers_require_same_units(const struct team *team, int units, struct error *err) {
    int all[MOST_RANKS];
    if (team->backend->share(all, &units, sizeof units, err))
        return -1;
    for (int rank = 1; rank < team->size; rank++)
        if (all[rank] != all[0])
            return fail_input(err,
                              "the ranks' devices differ: rank 0 has %d compute units, and rank %d has %d",
                              all[0], rank, all[rank]);
    return 0;
}

struct tensor_pair peers_declare(const struct team *team, struct job *job, const char *name, size_t bytes) {
    size_t ranks = (size_t)team->size, granule = ranks * PART_MULTIPLE;
    size_t count = (bytes + granule - 1) / granule * PART_MULTIPLE / ELEMENT_BYTES;
    return (struct tensor_pair){
        job_add_tensor(job, arena_printf(job->arena, "part of %s", name), TENSOR_INPUT, EXTENTS(1, count)),
        job_add_tensor(job, name, TENSOR_OUTPUT, EXTENTS(ranks, count)),
    };
}

static struct operand whole_of(const struct tensor_pair *gathered) {
    const uint64_t any_seed = 1;
    return operand_named(any_seed, gathered->to->name, 0);
}

void peers_fill(const struct team *team, const struct tensor_pair *gathered) {
    operand_fill(gathered->from, whole_of(gathered), (size_t)team->rank, 0);
}

/* A GPU's library keeps its own stream and chooses its own multiprocessors. It records its events, which are
 * the primary context's, on the stream that it is given, so that must not be a green context's. */
int peers_start(const struct team *team, const struct tensor_pair *gathered, const struct grant *grant,
                struct error *err) {
    const struct transport *transport = team->backend->transport;
    if (grant->cpus_beside && transport->pin(grant->cpus_beside, (size_t)grant->beside, err))
        return -1;
    return transport->start_all_gather(gathered->to->device, gathered->from->device, gathered->from->count,
                                       err);
}

int peers_join(const struct team *team, struct error *err) {
    return team->backend->transport->join(err);
}

void peers_verify(const struct tensor_pair *gathered, struct verdict *verdict) {
    operand_check_equal(verdict, gathered->to, whole_of(gathered));
}
