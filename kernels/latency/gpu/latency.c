#include "latency/gpu/latency.h"

#include "base/clock.h"
#include "device/gpu/gpu.h"
#include "latency/gpu/call.h"

enum { ROW_EVENT, ROW_WALL };

struct state {
    const struct gpu_device *gpu;
    struct tensor *mark;
};

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    (void)case_index, (void)err;
    struct state *state = context;
    struct tensors outputs = {0};
    state->gpu = gpu_of(job->device);
    state->mark = job_add_tensor(job, "mark", TENSOR_OUTPUT, EXTENTS(1));
    job->label = "empty kernel";
    LIST_PUSH(job->arena, &outputs, state->mark);
    LIST_PUSH(job->arena, &job->rows, (struct row){"launch_event", ROW_EVENT, .outputs = outputs});
    LIST_PUSH(job->arena, &job->rows, (struct row){"launch_wall", ROW_WALL, .outputs = outputs});
    return 0;
}

/* Only the checked call leaves a mark. */
static int launch(void *context, const struct row *row, struct error *err) {
    (void)row;
    const struct state *state = context;
    return latency_launch(state->mark->device, state->gpu->stream, err);
}

static int time_by_events(const struct gpu_device *gpu, double *seconds, struct error *err) {
    struct gpu_event *start = gpu->timer.events[EVENT_START], *end = gpu->timer.events[EVENT_END];
    if (gpu_event_record(gpu->stream, start, err) || latency_launch(NULL, gpu->stream, err) ||
        gpu_event_record(gpu->stream, end, err) || gpu_wait(gpu->stream, err))
        return -1;
    return gpu_event_seconds(seconds, start, end, err);
}

static int time_by_wall(const struct gpu_device *gpu, double *seconds, struct error *err) {
    double start = clock_seconds();
    if (latency_launch(NULL, gpu->stream, err) || gpu_wait(gpu->stream, err))
        return -1;
    *seconds = clock_seconds() - start;
    return 0;
}

/* The device's own timer takes care to hide the launch. */
static int time_calls(void *context, const struct row *row, size_t calls, struct lap *lap,
                      struct error *err) {
    const struct state *state = context;
    for (size_t call = 0; call < calls; call++) {
        double seconds;
        if ((row->kind == ROW_EVENT ? time_by_events : time_by_wall)(state->gpu, &seconds, err))
            return -1;
        lap->seconds += seconds;
    }
    return 0;
}

static void verify(void *context, const struct row *row, struct verdict *verdict) {
    (void)row;
    const struct tensor *mark = ((const struct state *)context)->mark;
    struct difference difference = {0};
    difference_add(&difference, *(const float *)mark->host, 1);
    verdict_check_difference(verdict, mark->name, &difference, 1e-30);
}

const struct benchmark latency_on_gpu = {
    .name = "latency",
    .summary = "The time to launch an empty kernel, by events and by the host's clock.",
    .usage = "[options]",
    .state_size = sizeof(struct state),
    .plan = plan,
    .launch = launch,
    .verify = verify,
    .time = time_calls,
};
