/* One product split over the ranks, each of which ends with all of it. */
#include "collectives/operand.h"
#include "collectives/workload.h"

enum split { SPLIT_K, SPLIT_N };

/* This rank's block of the whole. */
struct shard {
    size_t first_row, rows, first_inner, depth;
};

struct sharded {
    struct problem problem;
    struct shard shard;
    struct tensor *a, *b, *part, *c;
    struct operand whole_a, whole_b;
};

static void plan(struct sharded *sharded, struct job *job, const char *name, enum split split,
                 size_t c_rows) {
    const struct problem *problem = &sharded->problem;
    const struct shard *shard = &sharded->shard;
    size_t columns = (size_t)problem->m;
    job->label = problem->shape;
    sharded->a = job_add_tensor(job, "a", TENSOR_INPUT, EXTENTS(shard->rows, shard->depth));
    sharded->b = job_add_tensor(job, "b", TENSOR_INPUT, EXTENTS(shard->depth, columns));
    sharded->part = job_add_tensor(job, "part", TENSOR_SCRATCH, EXTENTS(shard->rows, columns));
    sharded->c = job_add_tensor(job, "c", TENSOR_OUTPUT, EXTENTS(c_rows, columns));
    struct row row = {.name = name,
                      .kind = (int)split,
                      .work = 2.0 * problem->n * problem->k * problem->m / 1e12,
                      .rate_unit = "TFLOP/s"};
    LIST_PUSH(job->arena, &row.outputs, sharded->c);
    LIST_PUSH(job->arena, &job->rows, row);
}

static int plan_all_reduce(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index;
    struct sharded *sharded = state;
    const struct problem *problem = state;
    size_t k = (size_t)problem->k, rank = (size_t)problem->team->rank, ranks = (size_t)problem->team->size;
    if (k < ranks)
        return fail_input(err, "--shape %s: K cannot be split over %zu ranks", problem->shape, ranks);
    size_t first = k * rank / ranks, end = k * (rank + 1) / ranks;
    sharded->shard = (struct shard){.rows = (size_t)problem->n, .first_inner = first, .depth = end - first};
    plan(sharded, job, sharded_with_all_reduce.benchmark.name, SPLIT_K, sharded->shard.rows);
    return 0;
}

/* An all-gather takes equal parts, so N is rounded up to a multiple of the ranks. */
static int plan_all_gather(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    struct sharded *sharded = state;
    const struct problem *problem = state;
    size_t rank = (size_t)problem->team->rank, ranks = (size_t)problem->team->size;
    size_t rows = ((size_t)problem->n + ranks - 1) / ranks;
    sharded->shard = (struct shard){.first_row = rank * rows, .rows = rows, .depth = (size_t)problem->k};
    plan(sharded, job, sharded_with_all_gather.benchmark.name, SPLIT_N, ranks * rows);
    return 0;
}

static void generate(void *state, uint64_t seed) {
    struct sharded *sharded = state;
    sharded->whole_a = operand_named(seed, "a", 0);
    sharded->whole_b = operand_named(seed, "b", 0);
    operand_fill(sharded->a, sharded->whole_a, sharded->shard.first_row, sharded->shard.first_inner);
    operand_fill(sharded->b, sharded->whole_b, sharded->shard.first_inner, 0);
}

static int launch(void *state, const struct row *row, struct error *err) {
    const struct sharded *sharded = state;
    const struct team *team = sharded->problem.team;
    const struct transport *transport = team->backend->transport;
    const struct matmul call = {.c = sharded->part->device,
                                .a = sharded->a->device,
                                .b = sharded->b->device,
                                .n = (int)sharded->shard.rows,
                                .k = (int)sharded->shard.depth,
                                .m = sharded->problem.m};
    if (team->backend->matmul(team->device, &call, err))
        return -1;
    if (row->kind == SPLIT_K
            ? transport->start_all_reduce(sharded->c->device, call.c, sharded->part->count, err)
            : transport->start_all_gather(sharded->c->device, call.c, sharded->part->count, err))
        return -1;
    return transport->join(err);
}

static void verify(void *state, const struct row *row, struct verdict *verdict) {
    (void)row;
    const struct sharded *sharded = state;
    operand_check_product(verdict, sharded->c, sharded->whole_a, sharded->whole_b,
                          (size_t)sharded->problem.k);
}

#define SHAPE "N12288_K12288_M16000"
#define SMALL_SHAPE "N768_K768_M1000"

const struct workload sharded_with_all_reduce = {
    .benchmark = {.name = "sharded-all-reduce",
                  .summary = "Splits a product along K, and sums the ranks' results.",
                  .state_size = sizeof(struct sharded),
                  .plan = plan_all_reduce,
                  .generate = generate,
                  .launch = launch,
                  .verify = verify},
    .sizes.shape = SHAPE,
    .small_sizes.shape = SMALL_SHAPE,
};

const struct workload sharded_with_all_gather = {
    .benchmark = {.name = "sharded-all-gather",
                  .summary = "Splits a product along N, and gathers the ranks' rows.",
                  .state_size = sizeof(struct sharded),
                  .plan = plan_all_gather,
                  .generate = generate,
                  .launch = launch,
                  .verify = verify},
    .sizes.shape = SHAPE,
    .small_sizes.shape = SMALL_SHAPE,
};
