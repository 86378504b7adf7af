#include "bandwidth/cpu/copy.h"

#include <string.h>

#include "bandwidth/bandwidth.h"
#include "device/cpu.h"

static int plan(void *state, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    struct row row = bandwidth_plan(state, job);
    LIST_PUSH(job->arena, &job->rows, row);
    return 0;
}

/* One long run for each thread, because only then does memcpy write past the caches. */
static void copy_share(void *state, size_t task, size_t thread) {
    (void)thread;
    const struct bandwidth *bandwidth = state;
    size_t bytes = bandwidth->copy->host_bytes, shares = (size_t)cpu_of(bandwidth->device)->threads;
    size_t first = bytes * task / shares, end = bytes * (task + 1) / shares;
    memcpy((char *)bandwidth->copy->device + first, (const char *)bandwidth->source->device + first,
           end - first);
}

static int launch(void *state, const struct row *row, struct error *err) {
    (void)row, (void)err;
    const struct cpu_device *cpu = cpu_of(((struct bandwidth *)state)->device);
    pool_run(cpu->pool, copy_share, state, (size_t)cpu->threads);
    return 0;
}

static void verify(void *state, const struct row *row, struct verdict *verdict) {
    (void)row;
    const struct bandwidth *bandwidth = state;
    bandwidth_compare(bandwidth, bandwidth->copy->host, verdict);
}

const struct benchmark bandwidth_on_cpu = {
    .name = "bandwidth",
    .summary = "Memory bandwidth, as the bytes that a copy reads and writes.",
    .usage = "[options]",
    .options = bandwidth_options,
    .option_count = COUNT_OF(bandwidth_options),
    .state_size = sizeof(struct bandwidth),
    .select = bandwidth_select,
    .plan = plan,
    .generate = bandwidth_generate,
    .launch = launch,
    .verify = verify,
};
