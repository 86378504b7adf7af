#include "trace/events.h"

#include "trace/names.h"
#include "trace/shapes.h"

/* With a launch and a kernel of its own, it is linked and grouped as any other call. */
static void take_matmul(struct host_work *work, struct trace_event event) {
    work->visit(work->context, &event);
    event.correlation = work->calls++;
    struct trace_event launch = event;
    launch.kind = EVENT_LAUNCH;
    launch.end = launch.start; /* before any matmul that it wraps */
    work->visit(work->context, &launch);
    event.kind = EVENT_KERNEL;
    event.name = "on the CPU";
    work->visit(work->context, &event);
}

void host_work_take(struct host_work *work, const struct trace_event *given) {
    struct trace_event event = *given;
    event.device = 0; /* all threads share it */
    if (event.kind != EVENT_OPERATOR && event.kind != EVENT_ANNOTATION)
        return;
    if (name_is_host_collective(event.name)) {
        event.kind = EVENT_KERNEL;
        event.collective = event.name;
        work->visit(work->context, &event);
    } else if (event.kind == EVENT_OPERATOR && shape_of_matmul(&(struct shape){0}, &event)) {
        take_matmul(work, event);
    } else if (text_starts_with(event.name, "aten::")) { /* others, such as autograd's, may only be waiting */
        event.kind = EVENT_HOST_COMPUTE;
        work->visit(work->context, &event);
    }
}
