/* Kernels beside an all-reduce, and each side alone. */
#include "collectives/operand.h"
#include "collectives/workload.h"

enum { COMPUTES = 1, COMMUNICATES = 2, OVERLAPS = COMPUTES | COMMUNICATES };

struct overlap {
    struct problem problem;
    struct tensor *part, *sum; /* of the all-reduce */
    struct tensor *a, *b, *c;  /* `a` and `c` have each kernel's rows in turn; squaring has no `b` */
    uint64_t seed;
    struct row *overlapped;
    double seconds_alone[OVERLAPS]; /* by a row's kind */
};

static void add_row(struct job *job, const struct overlap *overlap, const char *name, const char *suffix,
                    struct row row) {
    row.name = arena_printf(job->arena, "%s-%s", name, suffix);
    if (row.kind & COMPUTES)
        LIST_PUSH(job->arena, &row.outputs, overlap->c);
    if (row.kind & COMMUNICATES)
        LIST_PUSH(job->arena, &row.outputs, overlap->sum);
    pairs_set(job->arena, &row.params, "kernels", arena_printf(job->arena, "%d", overlap->problem.kernels));
    pairs_set(job->arena, &row.params, "elements", arena_printf(job->arena, "%d", overlap->problem.elements));
    LIST_PUSH(job->arena, &job->rows, row);
}

static void plan(struct overlap *overlap, struct job *job, const char *name, int columns, struct row alone) {
    const struct problem *problem = &overlap->problem;
    size_t rows = (size_t)problem->kernels * (size_t)problem->n, elements = (size_t)problem->elements;
    double ranks = problem->team->size;
    job->label = problem->shape;
    overlap->part = job_add_tensor(job, "part", TENSOR_INPUT, EXTENTS(1, elements));
    overlap->sum = job_add_tensor(job, "sum", TENSOR_OUTPUT, EXTENTS(1, elements));
    overlap->a = job_add_tensor(job, "a", TENSOR_INPUT, EXTENTS(rows, (size_t)problem->k));
    overlap->c = job_add_tensor(job, "c", TENSOR_OUTPUT, EXTENTS(rows, (size_t)columns));

    /* What each rank must send in an all-reduce, whatever the library's algorithm. */
    double bus_bytes = (double)elements * ELEMENT_BYTES * 2 * (ranks - 1) / ranks;
    add_row(job, overlap, name, "alone", alone);
    add_row(job, overlap, name, "all-reduce-alone",
            (struct row){.kind = COMMUNICATES, .work = bus_bytes / 1e9, .rate_unit = "GB/s"});
    add_row(job, overlap, name, "overlapped", (struct row){.kind = OVERLAPS});
    overlap->overlapped = &job->rows.items[job->rows.count - 1];
}

static double elements_of_a(const struct problem *problem) {
    return (double)problem->kernels * problem->n * problem->k;
}

static int plan_mul(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    const struct problem *problem = state;
    double bytes = 2 * elements_of_a(problem) * ELEMENT_BYTES;
    plan(state, job, "mul", problem->k,
         (struct row){.kind = COMPUTES, .work = bytes / 1e9, .rate_unit = "GB/s"});
    return 0;
}

static int plan_matmul(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    struct overlap *overlap = state;
    const struct problem *problem = state;
    double operations = 2 * elements_of_a(problem) * problem->m;
    overlap->b = job_add_tensor(job, "b", TENSOR_INPUT, EXTENTS((size_t)problem->k, (size_t)problem->m));
    plan(overlap, job, "matmul", problem->m,
         (struct row){.kind = COMPUTES, .work = operations / 1e12, .rate_unit = "TFLOP/s"});
    return 0;
}

static struct operand own_operand(const struct overlap *overlap, const struct tensor *tensor) {
    return operand_named(overlap->seed, tensor->name, overlap->problem.team->rank);
}

static void generate(void *state, uint64_t seed) {
    struct overlap *overlap = state;
    overlap->seed = seed;
    operand_fill(overlap->part, own_operand(overlap, overlap->part), 0, 0);
    operand_fill(overlap->a, own_operand(overlap, overlap->a), 0, 0);
    if (overlap->b)
        operand_fill(overlap->b, own_operand(overlap, overlap->b), 0, 0);
}

static int compute(const struct overlap *overlap, struct error *err) {
    const struct problem *problem = &overlap->problem;
    const struct team *team = problem->team;
    size_t kernels = (size_t)problem->kernels;
    size_t a_count = overlap->a->count / kernels, c_count = overlap->c->count / kernels;
    struct matmul call = {.c = overlap->c->device,
                          .a = overlap->a->device,
                          .b = overlap->b ? overlap->b->device : NULL,
                          .n = problem->n,
                          .k = problem->k,
                          .m = problem->m};
    for (size_t kernel = 0; kernel < kernels; kernel++, call.a += a_count, call.c += c_count)
        if (overlap->b ? team->backend->matmul(team->device, &call, err)
                       : team->backend->square(team->device, call.c, call.a, a_count, err))
            return -1;
    return 0;
}

static int launch(void *state, const struct row *row, struct error *err) {
    const struct overlap *overlap = state;
    const struct transport *transport = overlap->problem.team->backend->transport;
    if (row->kind == COMPUTES)
        return compute(overlap, err);
    if (transport->start_all_reduce(overlap->sum->device, overlap->part->device, overlap->part->count, err) ||
        (row->kind == OVERLAPS && compute(overlap, err)))
        return -1;
    return transport->join(err);
}

static void verify(void *state, const struct row *row, struct verdict *verdict) {
    const struct overlap *overlap = state;
    if (row->kind & COMMUNICATES) {
        struct operand parts[MOST_RANKS];
        for (int rank = 0; rank < overlap->problem.team->size; rank++)
            parts[rank] = operand_named(overlap->seed, overlap->part->name, rank);
        operand_check_sum(verdict, overlap->sum, parts, overlap->problem.team->size);
    }
    if (!(row->kind & COMPUTES))
        return;
    if (overlap->b)
        operand_check_product(verdict, overlap->c, own_operand(overlap, overlap->a),
                              own_operand(overlap, overlap->b), (size_t)overlap->problem.k);
    else
        operand_check_square(verdict, overlap->c, own_operand(overlap, overlap->a));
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

const struct workload mul_beside_all_reduce = {
    .benchmark = {.name = "mul",
                  .summary = "Squares matrices elementwise during an all-reduce; also each alone.",
                  .state_size = sizeof(struct overlap),
                  .plan = plan_mul,
                  .generate = generate,
                  .launch = launch,
                  .verify = verify},
    .shape = "N640_K1024",
    .small_shape = "N160_K256",
    .overlaps = true,
    .measured = measured,
};

const struct workload matmul_beside_all_reduce = {
    .benchmark = {.name = "matmul",
                  .summary = "Multiplies matrices during an all-reduce; also each alone.",
                  .state_size = sizeof(struct overlap),
                  .plan = plan_matmul,
                  .generate = generate,
                  .launch = launch,
                  .verify = verify},
    .shape = "N640_K1024_M1880",
    .small_shape = "N80_K128_M235",
    .overlaps = true,
    .measured = measured,
};
