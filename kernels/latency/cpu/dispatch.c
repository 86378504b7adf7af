#include "latency/cpu/dispatch.h"

#include "base/clock.h"
#include "device/cpu.h"

struct state {
    const struct cpu_device *cpu;
    struct tensor *marks;
};

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    struct state *state = context;
    state->cpu = cpu_of(job->device);
    state->marks = job_add_tensor(job, "marks", TENSOR_OUTPUT, EXTENTS((size_t)state->cpu->threads));
    job->label = "empty tasks";
    struct row row = {.name = "pool_dispatch"};
    LIST_PUSH(job->arena, &row.outputs, state->marks);
    LIST_PUSH(job->arena, &job->rows, row);
    return 0;
}

/* Only the checked call leaves marks. */
static void mark(void *marks, size_t task, size_t thread) {
    if (marks)
        ((float *)marks)[task] = (float)thread + 1;
}

static int launch(void *context, const struct row *row, struct error *err) {
    (void)row, (void)err;
    const struct state *state = context;
    pool_run(state->cpu->pool, mark, state->marks->device, state->marks->count);
    return 0;
}

static int time_calls(void *context, const struct row *row, size_t calls, struct lap *lap,
                      struct error *err) {
    (void)row, (void)err;
    const struct state *state = context;
    double start = clock_seconds();
    for (size_t call = 0; call < calls; call++)
        pool_run(state->cpu->pool, mark, NULL, state->marks->count);
    lap->seconds = clock_seconds() - start;
    return 0;
}

static void verify(void *context, const struct row *row, struct verdict *verdict) {
    (void)row;
    const struct tensor *marks = ((const struct state *)context)->marks;
    struct difference difference = {0};
    for (size_t thread = 0; thread < marks->count; thread++)
        difference_add(&difference, ((const float *)marks->host)[thread], (double)thread + 1);
    verdict_check_difference(verdict, marks->name, &difference, 1e-30);
}

const struct benchmark latency_on_cpu = {
    .name = "latency",
    .summary = "The time to give each thread of the pool an empty task, and wait for them all.",
    .usage = "[options]",
    .state_size = sizeof(struct state),
    .plan = plan,
    .launch = launch,
    .verify = verify,
    .time = time_calls,
};
