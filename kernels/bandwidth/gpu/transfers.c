#include "bandwidth/gpu/transfers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bandwidth/bandwidth.h"
#include "device/gpu/gpu.h"
#include "roofline/gpu/call.h"

enum { ROW_COPY, ROW_TO_DEVICE, ROW_TO_HOST };

struct state {
    struct bandwidth bandwidth;
    float *pinned;
    int staged_for; /* the kind of row that `pinned` was last made ready for */
};

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    struct state *state = context;
    const struct row copy = bandwidth_plan(&state->bandwidth, job);
    job->reference_bytes = tensor_device_bytes(state->bandwidth.source);
    struct row transfer = {"device_to_host",    ROW_TO_HOST, .work = copy.work / 2,
                           .rate_unit = "GB/s", .hot = true, .verified_again = true};
    LIST_PUSH(job->arena, &job->rows, transfer);
    transfer.name = "host_to_device";
    transfer.kind = ROW_TO_DEVICE;
    transfer.outputs = copy.outputs;
    LIST_PUSH(job->arena, &job->rows, transfer);
    LIST_PUSH(job->arena, &job->rows, copy);
    return 0;
}

/* For a row's first call, which is never timed. */
static int stage(struct state *state, int kind, struct error *err) {
    size_t bytes = state->bandwidth.source->host_bytes;
    if (!state->pinned) {
        float *pages = aligned_alloc((size_t)sysconf(_SC_PAGESIZE), bytes);
        if (!pages)
            return fail_system(err, "cannot allocate %zu MiB on the host", bytes >> 20);
        if (gpu_pin(pages, bytes, err)) {
            free(pages);
            return -1;
        }
        state->pinned = pages;
    }
    if (kind == ROW_TO_DEVICE)
        memcpy(state->pinned, state->bandwidth.source->host, bytes);
    else
        memset(state->pinned, 0xff, bytes);
    state->staged_for = kind;
    return 0;
}

static int launch(void *context, const struct row *row, struct error *err) {
    struct state *state = context;
    const struct tensor *source = state->bandwidth.source, *copy = state->bandwidth.copy;
    struct gpu_stream *stream = gpu_of(state->bandwidth.device)->stream;
    if (row->kind == ROW_COPY)
        return roofline_copy(&(struct copy_call){copy->device, source->device, source->host_bytes}, stream,
                             err);
    if (state->staged_for != row->kind && stage(state, row->kind, err))
        return -1;
    return row->kind == ROW_TO_DEVICE
               ? gpu_upload(stream, copy->device, state->pinned, source->host_bytes, err)
               : gpu_download(stream, state->pinned, source->device, source->host_bytes, err);
}

static void verify(void *context, const struct row *row, struct verdict *verdict) {
    const struct state *state = context;
    bandwidth_compare(&state->bandwidth,
                      row->kind == ROW_TO_HOST ? state->pinned : state->bandwidth.copy->host, verdict);
}

static void release(void *context) {
    const struct state *state = context;
    struct error ignored; /* clean-up cannot change a result */
    if (state->pinned)
        gpu_unpin(state->pinned, &ignored);
    free(state->pinned);
}

const struct benchmark bandwidth_on_gpu = {
    .name = "bandwidth",
    .summary = "Bandwidth within the device's memory, and to and from the host's.",
    .usage = "[options]",
    .notes = "The row copy counts each byte as read and as written. The other two count it once.",
    .options = bandwidth_options,
    .option_count = COUNT_OF(bandwidth_options),
    .state_size = sizeof(struct state),
    .select = bandwidth_select,
    .plan = plan,
    .generate = bandwidth_generate,
    .launch = launch,
    .verify = verify,
    .release = release,
};
