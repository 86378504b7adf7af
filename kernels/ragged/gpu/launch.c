/* A unit is a multiprocessor. Each side of a step has a stream, which follows the timer's and is followed by
 * it. That holds at every budget, so that the cost of those links favours none. */
#include "ragged/gpu/launch.h"

#include "device/gpu/gpu.h"
#include "device/gpu/partition.h"
#include "ragged/gpu/call.h"
#include "ragged/ragged.h"

enum { SORT_SIDE, GATHER_SIDE, SIDES };

/* A grant's handle. */
struct placement {
    struct gpu_part parts[SIDES]; /* zero without a partition */
    struct launch_place places[SIDES];
};

struct state {
    struct ragged ragged;
    const struct gpu_device *gpu;
    struct gpu_stream *plain_streams[SIDES]; /* on the whole device */
    struct gpu_event *signal;
};

static int fork_to(const struct state *state, struct gpu_stream *side, struct error *err) {
    return gpu_follow(side, state->gpu->stream, state->signal, err);
}

/* A stream may wait for any context's event, but records only those of its own. */
static int join_from(const struct state *state, const struct placement *placement, size_t side,
                     struct error *err) {
    struct gpu_event *own = placement->parts[side].signal;
    return gpu_follow(state->gpu->stream, placement->places[side].stream, own ? own : state->signal, err);
}

static int run_step(void *context, const struct step *step, struct error *err) {
    const struct state *state = context;
    const struct placement *placement = step->grant->handle;
    const struct launch_place sort = placement->places[SORT_SIDE], gather = placement->places[GATHER_SIDE];
    /* Both are forked before either is joined, or the second would wait for the first. */
    if (step->gather && (fork_to(state, gather.stream, err) || ragged_gather(step->gather, gather, err)))
        return -1;
    if (step->movement && (fork_to(state, sort.stream, err) || ragged_move(step->movement, sort, err) ||
                           join_from(state, placement, SORT_SIDE, err)))
        return -1;
    return step->gather ? join_from(state, placement, GATHER_SIDE, err) : 0;
}

static void close_parts(struct placement *placement) {
    struct error err;
    for (size_t side = 0; side < SIDES; side++)
        if (gpu_part_close(&placement->parts[side], &err))
            gpu_warn_once(&err);
}

/* A driver may make a part and then refuse to run on it, so each is tried while a cap can still replace it.
 */
static int open_parts(const struct state *state, struct placement *placement, int wanted, struct error *err) {
    if (gpu_partition(placement->parts, wanted, &state->gpu->facts, err))
        return -1;
    for (size_t side = 0; side < SIDES; side++) {
        struct gpu_stream *stream = placement->parts[side].stream;
        placement->places[side] = (struct launch_place){.stream = stream};
        if (fork_to(state, stream, err) || gpu_spin(stream, 0, err) || join_from(state, placement, side, err))
            return -1;
    }
    return gpu_wait(state->gpu->stream, err);
}

static int grant_multiprocessors(void *context, struct grant *grant, bool reserve, struct error *err) {
    const struct state *state = context;
    if (grant->handle)
        close_parts(grant->handle);
    struct placement *placement = grant->handle = ARENA_NEW(state->ragged.arena, struct placement);
    if (grant->shared || !reserve) {
        int caps[SIDES] = {grant->granted, grant->beside};
        for (size_t side = 0; side < SIDES; side++)
            placement->places[side] =
                (struct launch_place){state->plain_streams[side], grant->shared ? 0 : caps[side]};
        grant->mechanism = grant->shared ? "unconfined" : "by grid cap";
        return 0;
    }
    if (open_parts(state, placement, grant->asked, err))
        return fail_within(err, "no %s", gpu_partition_mechanism());
    grant->granted = placement->parts[SORT_SIDE].multiprocessors;
    grant->beside = placement->parts[GATHER_SIDE].multiprocessors;
    grant->mechanism = arena_printf(state->ragged.arena, "by %s", gpu_partition_mechanism());
    return 0;
}

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    (void)case_index;
    struct state *state = context;
    state->gpu = gpu_of(job->device);
    state->ragged.engine = (struct ragged_engine){
        .units = state->gpu->facts.multiprocessors,
        .unit_name = "multiprocessors",
        .gather_label = "copy-kernel",
        .storage = &storage_bf16,
        .grant = grant_multiprocessors,
        .run = run_step,
    };
    if (gpu_stream_create(&state->plain_streams[SORT_SIDE], err) ||
        gpu_stream_create(&state->plain_streams[GATHER_SIDE], err) ||
        gpu_signal_create(&state->signal, err) || ragged_plan(&state->ragged, job, err))
        return -1;
    size_t hidden = state->ragged.problem.routing.hidden;
    if (hidden % RAGGED_HIDDEN_MULTIPLE)
        return fail_input(err, "%s: H is %zu, but on a GPU it must be a multiple of %d", job->label, hidden,
                          RAGGED_HIDDEN_MULTIPLE);
    return 0;
}

static void release(void *context) {
    const struct state *state = context;
    struct error err;
    if (state->signal && gpu_event_destroy(state->signal, &err))
        gpu_warn_once(&err);
    EACH (grant, &state->ragged.grants)
        close_parts((*grant)->handle);
    for (size_t side = 0; side < SIDES; side++)
        if (state->plain_streams[side] && gpu_stop(state->plain_streams[side], &err))
            gpu_warn_once(&err);
}

const struct benchmark ragged_sort_on_gpu = {
    RAGGED_DESCRIPTOR,
    .state_size = sizeof(struct state),
    .plan = plan,
    .release = release,
};
