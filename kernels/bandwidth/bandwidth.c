#include "bandwidth/bandwidth.h"

#include "harness/random.h"

enum { DEFAULT_MEBIBYTES = 512 };

const struct option_spec bandwidth_options[1] = {
    {"mebibytes", "N", OPTION_COUNT, offsetof(struct bandwidth, mebibytes), "to copy; default 512"},
};

int bandwidth_select(void *state, struct arena *arena, const char *load, size_t *case_count,
                     struct error *err) {
    (void)arena, (void)load, (void)err;
    struct bandwidth *bandwidth = state;
    if (!bandwidth->mebibytes)
        bandwidth->mebibytes = DEFAULT_MEBIBYTES;
    *case_count = 1;
    return 0;
}

struct row bandwidth_plan(struct bandwidth *bandwidth, struct job *job) {
    size_t bytes = (size_t)bandwidth->mebibytes << 20;
    job->label = arena_printf(job->arena, "%d MiB", bandwidth->mebibytes);
    bandwidth->device = job->device;
    bandwidth->source = job_add_tensor(job, "source", TENSOR_INPUT, EXTENTS(bytes / ELEMENT_BYTES));
    bandwidth->copy = job_add_tensor(job, "copy", TENSOR_OUTPUT, bandwidth->source->extents);
    bandwidth->source->unstaggered = bandwidth->copy->unstaggered = true;
    struct row row = {
        .name = "copy", .work = 2 * (double)bytes / 1e9, .rate_unit = "GB/s", .verified_again = true};
    LIST_PUSH(job->arena, &row.outputs, bandwidth->copy);
    return row;
}

void bandwidth_generate(void *state, uint64_t seed) {
    random_uniform(((const struct bandwidth *)state)->source, seed);
}

void bandwidth_compare(const struct bandwidth *bandwidth, const float *copied, struct verdict *verdict) {
    const float *source = bandwidth->source->host;
    for (size_t i = 0; i < bandwidth->source->count; i++) {
        if (copied[i] != source[i]) {
            LIST_PUSH(verdict->arena, &verdict->faults,
                      arena_printf(verdict->arena, "copy[%zu] is %.9g, but the source has %.9g", i, copied[i],
                                   source[i]));
            return;
        }
    }
}
