/* Kernels beside an all-reduce, and each side alone. On a GPU, mul's kernels are so short that the host's
 * launch rate may set their time. */
#include "collectives/operand.h"
#include "collectives/workload.h"

enum { COMPUTES = 1, COMMUNICATES = 2, OVERLAPS = COMPUTES | COMMUNICATES };

/* One all-reduce and the kernels beside it. A call runs its stages one after the other. */
struct stage {
    int n, k, m;               /* squaring has no `m` */
    struct tensor *part, *sum; /* of the all-reduce */
    struct tensor *a, *b, *c;  /* `a` and `c` have each kernel's rows in turn; squaring has no `b` */
};

struct overlap {
    struct problem problem;
    struct {
        LIST_OF(struct stage);
    } stages;
    uint64_t seed;
    struct row *overlapped;
    double seconds_alone[OVERLAPS]; /* by a row's kind */
};

static struct tensor *add_matrix(struct job *job, const char *prefix, const char *name, enum tensor_role role,
                                 size_t rows, int columns) {
    return job_add_tensor(job, arena_printf(job->arena, "%s%s", prefix, name), role,
                          EXTENTS(rows, (size_t)columns));
}

static void add_stage(struct overlap *overlap, struct job *job, const char *prefix, int n, int k, int m) {
    const struct problem *problem = &overlap->problem;
    size_t rows = (size_t)problem->kernels * (size_t)n;
    struct stage stage = {.n = n, .k = k, .m = m};
    stage.b = m ? add_matrix(job, prefix, "b", TENSOR_INPUT, (size_t)k, m) : NULL;
    stage.part = add_matrix(job, prefix, "part", TENSOR_INPUT, 1, problem->elements);
    stage.sum = add_matrix(job, prefix, "sum", TENSOR_OUTPUT, 1, problem->elements);
    stage.a = add_matrix(job, prefix, "a", TENSOR_INPUT, rows, k);
    stage.c = add_matrix(job, prefix, "c", TENSOR_OUTPUT, rows, m ? m : k);
    LIST_PUSH(job->arena, &overlap->stages, stage);
}

static void add_row(struct job *job, const struct overlap *overlap, const char *name, const char *suffix,
                    struct row row) {
    row.name = arena_printf(job->arena, "%s-%s", name, suffix);
    EACH (stage, &overlap->stages) {
        if (row.kind & COMPUTES)
            LIST_PUSH(job->arena, &row.outputs, stage->c);
        if (row.kind & COMMUNICATES)
            LIST_PUSH(job->arena, &row.outputs, stage->sum);
    }
    pairs_set(job->arena, &row.params, "kernels", arena_printf(job->arena, "%d", overlap->problem.kernels));
    pairs_set(job->arena, &row.params, "elements", arena_printf(job->arena, "%d", overlap->problem.elements));
    LIST_PUSH(job->arena, &job->rows, row);
}

/* Every stage does the same amount of work. */
static void add_rows(struct overlap *overlap, struct job *job, const char *name) {
    const struct problem *problem = &overlap->problem;
    double ranks = problem->team->size, stages = (double)overlap->stages.count;
    double elements_of_a = stages * problem->kernels * problem->n * problem->k;
    /* What each rank must send in an all-reduce, whatever the library's algorithm. */
    double bus_bytes = stages * problem->elements * ELEMENT_BYTES * 2 * (ranks - 1) / ranks;
    job->label = problem->shape;
    add_row(job, overlap, name, "alone",
            (struct row){.kind = COMPUTES,
                         .work = 2 * elements_of_a * (problem->m ? problem->m / 1e12 : ELEMENT_BYTES / 1e9),
                         .rate_unit = problem->m ? "TFLOP/s" : "GB/s"});
    add_row(job, overlap, name, "all-reduce-alone",
            (struct row){.kind = COMMUNICATES, .work = bus_bytes / 1e9, .rate_unit = "GB/s"});
    add_row(job, overlap, name, "overlapped", (struct row){.kind = OVERLAPS});
    overlap->overlapped = &job->rows.items[job->rows.count - 1];
}

static int plan_one_stage(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    const struct problem *problem = state;
    add_stage(state, job, "", problem->n, problem->k, problem->m);
    add_rows(state, job, problem->m ? "matmul" : "mul");
    return 0;
}

/* The shapes of training a linear layer of K inputs and M outputs on N tokens. */
static int plan_layer(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    const struct problem *problem = state;
    add_stage(state, job, "forward.", problem->n, problem->k, problem->m);
    add_stage(state, job, "input_gradient.", problem->n, problem->m, problem->k);
    add_stage(state, job, "weight_gradient.", problem->k, problem->n, problem->m);
    add_rows(state, job, "layer");
    return 0;
}

static struct operand own_operand(const struct overlap *overlap, const struct tensor *tensor) {
    return operand_named(overlap->seed, tensor->name, overlap->problem.team->rank);
}

static void generate(void *state, uint64_t seed) {
    struct overlap *overlap = state;
    overlap->seed = seed;
    EACH (stage, &overlap->stages) {
        operand_fill(stage->part, own_operand(overlap, stage->part), 0, 0);
        operand_fill(stage->a, own_operand(overlap, stage->a), 0, 0);
        if (stage->b)
            operand_fill(stage->b, own_operand(overlap, stage->b), 0, 0);
    }
}

static int compute(const struct problem *problem, const struct stage *stage, struct error *err) {
    const struct team *team = problem->team;
    size_t kernels = (size_t)problem->kernels;
    size_t a_count = stage->a->count / kernels, c_count = stage->c->count / kernels;
    struct matmul call = {.c = stage->c->device,
                          .a = stage->a->device,
                          .b = stage->b ? stage->b->device : NULL,
                          .n = stage->n,
                          .k = stage->k,
                          .m = stage->m};
    for (size_t kernel = 0; kernel < kernels; kernel++, call.a += a_count, call.c += c_count)
        if (stage->b ? profile_matmul(problem->profile, &call, err)
                     : team->backend->square(team->device, call.c, call.a, a_count, err))
            return -1;
    return 0;
}

static int launch(void *state, const struct row *row, struct error *err) {
    const struct overlap *overlap = state;
    const struct problem *problem = state;
    bool communicates = row->kind & COMMUNICATES;
    EACH (stage, &overlap->stages)
        if ((communicates && profile_start_all_reduce(problem->profile, stage->sum->device,
                                                      stage->part->device, stage->part->count, err)) ||
            (row->kind & COMPUTES && compute(problem, stage, err)) ||
            (communicates && problem->team->backend->transport->join(err)))
            return -1;
    return 0;
}

static void verify_sum(const struct overlap *overlap, const struct stage *stage, struct verdict *verdict) {
    struct operand parts[MOST_RANKS];
    for (int rank = 0; rank < overlap->problem.team->size; rank++)
        parts[rank] = operand_named(overlap->seed, stage->part->name, rank);
    operand_check_sum(verdict, stage->sum, parts, overlap->problem.team->size);
}

static void verify_kernels(const struct overlap *overlap, const struct stage *stage,
                           struct verdict *verdict) {
    if (stage->b)
        operand_check_product(verdict, stage->c, own_operand(overlap, stage->a),
                              own_operand(overlap, stage->b), (size_t)stage->k);
    else
        operand_check_square(verdict, stage->c, own_operand(overlap, stage->a));
}

static void verify(void *state, const struct row *row, struct verdict *verdict) {
    const struct overlap *overlap = state;
    EACH (stage, &overlap->stages) {
        if (row->kind & COMMUNICATES)
            verify_sum(overlap, stage, verdict);
        if (row->kind & COMPUTES)
            verify_kernels(overlap, stage, verdict);
    }
}

/* The overlapped row's work is the time that its two sides took alone, so its rate is a speed-up. */
static void measured(void *state, const struct row *row, double seconds) {
    struct overlap *overlap = state;
    double *alone = overlap->seconds_alone;
    if (row->kind == OVERLAPS)
        return;
    alone[row->kind] = seconds;
    if (alone[COMPUTES] > 0 && alone[COMMUNICATES] > 0) {
        overlap->overlapped->work = alone[COMPUTES] + alone[COMMUNICATES];
        overlap->overlapped->rate_unit = "x serial";
    }
}

#define STEPS .state_size = sizeof(struct overlap), .generate = generate, .launch = launch, .verify = verify

const struct workload mul_beside_all_reduce = {
    .benchmark = {.name = "mul",
                  .summary = "Squares matrices elementwise during an all-reduce; also each alone.",
                  .plan = plan_one_stage,
                  STEPS},
    .sizes = {"N640_K1024", 30, 7000000},
    .small_sizes = {"N160_K256", 30, 700000},
    .measured = measured,
};

const struct workload matmul_beside_all_reduce = {
    .benchmark = {.name = "matmul",
                  .summary = "Multiplies matrices during an all-reduce; also each alone.",
                  .plan = plan_one_stage,
                  STEPS},
    .sizes = {"N640_K1024_M1880", 30, 7000000},
    .small_sizes = {"N80_K128_M235", 30, 700000},
    .measured = measured,
};

const struct workload layer_beside_all_reduces = {
    .benchmark = {.name = "layer",
                  .summary =
                      "As matmul, for each of a linear layer's three shapes; leaves a trace for each rank.",
                  .plan = plan_layer,
                  STEPS},
    .sizes = {"N4096_K1024_M2816", 6, 32000000},
    .small_sizes = {"N256_K128_M352", 6, 400000},
    .traced = true,
    .measured = measured,
};
