#include "collectives/gpu/backend.h"

#include "base/program.h"
#include "collectives/forked.h"
#include "collectives/gpu/calls.h"
#include "collectives/gpu/visible.h"
#include "device/gpu/gpu.h"
#include "ragged/gpu/launch.h"

static int assemble(struct team *team, struct arena *arena, int wanted, char **argv, struct error *err) {
    (void)argv;
    int visible;
    if (visible_count(&visible, err))
        return -1;
    if (visible == 1)
        team->why_alone = "only one GPU is visible";
    else if (wanted > visible)
        return fail_input(err, "--ranks is %d, but only %d GPUs are visible", wanted, visible);
    team->size = wanted && visible > 1 ? wanted : visible;
    if (team->size > MOST_RANKS)
        return fail_input(err, "%d GPUs are more than the limit of %d; give --ranks", visible, MOST_RANKS);
    return forked_start(team, err) ? -1 : visible_put_first(arena, team->rank, visible, err);
}

/* Calls run back to back: emptying L2 before each would put the ranks out of step. */
static int open_device(struct device *device, struct arena *arena, struct error *err) {
    struct gpu_device *gpu = gpu_of(device);
    gpu->cache = "hot";
    if (gpu_backend.open(device, arena, err))
        return -1;
    /* As for gemm: products run at the power limit, and a sick GPU's slow samples are what shows it. */
    if (!gpu->least_clock)
        gpu->timer.rule.least_clock = 0;
    return blas_open(gpu->stream, err);
}

static void close_device(struct device *device) {
    struct error err;
    if (blas_close(&err))
        say("warning: %s", err.message);
    gpu_backend.close(device);
}

static int connect_ranks(const struct team *team, struct error *err) {
    struct nccl_id mine = {0}, all[MOST_RANKS];
    if ((team->rank == 0 && nccl_make_id(&mine, err)) || team->backend->share(all, &mine, sizeof mine, err))
        return -1;
    return nccl_connect(&all[0], team->rank, team->size, gpu_of(team->device)->stream, err);
}

static void stamp_next(struct stamp *start, struct stamp *end) {
    nccl_record_next(&start->event, &end->event);
}

static int stamp_computation(struct device *device, struct stamp *stamp, struct error *err) {
    return gpu_event_create(&stamp->event, err) ? -1
                                                : gpu_event_record(gpu_of(device)->stream, stamp->event, err);
}

static int between(double *seconds, const struct stamp *first, const struct stamp *second,
                   struct error *err) {
    return gpu_event_seconds(seconds, first->event, second->event, err);
}

static int release_stamp(struct stamp *stamp, struct error *err) {
    return gpu_event_destroy(stamp->event, err);
}

static int matmul(struct device *device, const struct matmul *call, struct error *err) {
    (void)device;
    return blas_matmul(call->c, call->a, call->b, call->n, call->k, call->m, err);
}

static int square(struct device *device, float *to, const float *from, size_t count, struct error *err) {
    return collectives_square(gpu_of(device)->stream, to, from, count, err);
}

static const struct option_spec options[] = {
    {"least-clock", "PERCENT", OPTION_TEXT, offsetof(struct gpu_device, least_clock),
     "drop samples in which any GPU is below this share of its rated clock; default: keep all"},
};

static const struct backend one_gpu = {
    .options = options,
    .option_count = COUNT_OF(options),
    .size = sizeof(struct gpu_device),
    .open = open_device,
    .close = close_device,
};

static const struct transport nccl_transport = {
    .name = nccl_name,
    .connect = connect_ranks,
    .disconnect = nccl_disconnect,
    .start_all_reduce = nccl_start_all_reduce,
    .start_all_gather = nccl_start_all_gather,
    .join = nccl_join,
    .stamp_next = stamp_next,
};

static const struct device_clock event_clock = {stamp_computation, between, release_stamp};

const struct team_backend gpu_team = {
    .assemble = assemble,
    .disband = forked_disband,
    .share = forked_share,
    .device = &one_gpu,
    .transport = &nccl_transport,
    .clock = &event_clock,
    .matmul_name = blas_matmul_name,
    .matmul = matmul,
    .square = square,
    .ragged_sort = &ragged_sort_on_gpu,
    .ragged_device = &one_gpu,
};
