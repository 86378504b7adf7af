#include "trace/trace.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/map.h"
#include "trace/events.h"
#include "trace/links.h"

enum { LONGEST_SHAPE_KEY = 256 };

const char *const kernel_class_names[CLASS_COUNT] = {"matmul", "matmul_by_name", "other_operator",
                                                     "collective", "unclassified"};

struct kernel_name {
    const char *text;
    bool collective, suggests_matmul;
    size_t calls;
    double nanoseconds;
};

struct kernel {
    int64_t correlation;
    struct interval when;
    const struct kernel_name *name;
};

/* A trace lists operators, launches and kernels in any order, so nothing is joined until its end. */
struct collector {
    struct arena arena;
    struct trace *trace;
    struct map names, shapes;
    struct {
        LIST_OF(struct kernel_name *);
    } all_names;
    struct sorter host, spans, kernels, links, pieces;
    struct collectives collectives;
    uint64_t first_device;
    double class_nanoseconds[CLASS_COUNT];
};

static int compare_kernels(const void *a, const void *b) {
    return COMPARE(((const struct kernel *)a)->correlation, ((const struct kernel *)b)->correlation);
}

static struct kernel_name *known_name(struct collector *collector, const char *text) {
    struct kernel_name *name = map_get(&collector->names, text);
    if (!name) {
        const char *kept = arena_copy(&collector->arena, text);
        name = ARENA_NEW(&collector->arena, struct kernel_name);
        *name =
            (struct kernel_name){.text = text_is_utf8(kept) ? kept : text_valid_utf8(&collector->arena, kept),
                                 .collective = name_is_collective(text),
                                 .suggests_matmul = name_suggests_matmul(text)};
        LIST_PUSH(&collector->arena, &collector->all_names, name);
        map_add(&collector->names, kept, name);
    }
    return name;
}

/* NULL if the operator is no matmul. */
static const struct shape *known_shape(struct collector *collector, const struct trace_event *event) {
    struct shape shape;
    if (!shape_of_operator(&shape, event))
        return NULL;
    char key[LONGEST_SHAPE_KEY];
    snprintf(key, sizeof key, "%s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s", shape.operator_name,
             shape.batch, shape.m, shape.n, shape.k, shape.layout, shape.type);
    struct shape *known = map_get(&collector->shapes, key);
    if (!known) {
        known = ARENA_NEW(&collector->arena, struct shape);
        *known = shape;
        map_add(&collector->shapes, arena_copy(&collector->arena, key), known);
    }
    return known;
}

static void count_kernel(struct collector *collector, enum kernel_class class, const struct interval *when) {
    collector->trace->class_kernels[class]++;
    collector->class_nanoseconds[class] += (double)(when->end - when->start);
}

static enum activity take_kernel(struct collector *collector, const struct trace_event *event,
                                 const struct kernel_name *own_name) {
    struct kernel kernel = {event->correlation, {event->device, event->start, event->end}, own_name};
    if (!kernel.name->collective && !*event->collective) {
        sorter_add(&collector->kernels, &kernel);
        return ACTIVITY_COMPUTE;
    }
    /* RCCL runs every operation in one generic kernel, so the profiler's name for it says more. */
    const struct kernel_name *name =
        *event->collective ? known_name(collector, event->collective) : kernel.name;
    collectives_add(&collector->arena, &collector->collectives, kernel.when, name->text);
    count_kernel(collector, CLASS_COLLECTIVE, &kernel.when);
    return ACTIVITY_COMM;
}

static void take_device_event(struct collector *collector, const struct trace_event *event) {
    if (!collector->trace->device_events++)
        collector->first_device = event->device;
    collector->trace->several_devices |= event->device != collector->first_device;
    struct kernel_name *name = known_name(collector, event->name);
    name->calls++;
    name->nanoseconds += (double)(event->end - event->start);
    enum activity activity = event->kind == EVENT_KERNEL   ? take_kernel(collector, event, name)
                             : event->kind == EVENT_MEMCPY ? ACTIVITY_MEMCPY
                                                           : ACTIVITY_COMPUTE;
    sorter_add(&collector->spans, &(struct activity_span){event->start, event->end, activity});
}

static void take_event(void *context, const struct trace_event *event) {
    struct collector *collector = context;
    if (event->kind == EVENT_OPERATOR)
        host_add_operator(&collector->host, event, known_shape(collector, event));
    else if (event->kind == EVENT_LAUNCH)
        host_add_launch(&collector->host, event);
    else if (event->kind != EVENT_ANNOTATION)
        take_device_event(collector, event);
}

static void classify_kernels(struct collector *collector) {
    static const struct shape no_shape;
    uint64_t unlinked_call = UINT64_MAX; /* counts down, away from the links' numbers */
    const struct link *link = sorter_take(&collector->links);
    for (const struct kernel *kernel; (kernel = sorter_take(&collector->kernels));) {
        while (link && link->correlation < kernel->correlation)
            link = sorter_take(&collector->links);
        struct piece piece = {.when = kernel->when, .kernel = kernel->name->text};
        enum kernel_class class = CLASS_UNCLASSIFIED;
        if (link && link->correlation == kernel->correlation) {
            class = link->shape ? CLASS_MATMUL : CLASS_OTHER_OPERATOR;
            piece.call = link->call;
            piece.shape = link->shape;
        } else if (kernel->name->suggests_matmul) {
            class = CLASS_MATMUL_BY_NAME;
            piece.call = unlinked_call--;
            piece.shape = &no_shape;
        }
        count_kernel(collector, class, &kernel->when);
        if (piece.shape)
            sorter_add(&collector->pieces, &piece);
    }
    for (size_t i = 0; i < CLASS_COUNT; i++)
        collector->trace->class_us[i] = collector->class_nanoseconds[i] / 1000;
}

/* Each sorter is closed as soon as it is spent, so that few hold memory and disk at once. */
static int join(struct arena *arena, struct collector *collector, struct error *err) {
    int64_t origin = 0;
    collector->trace->timeline = device_timeline_of(&collector->spans, &origin);
    if (sorter_close(&collector->spans, err))
        return -1;
    collector->links = links_of(&collector->host);
    if (sorter_close(&collector->host, err))
        return -1;
    classify_kernels(collector);
    if (sorter_close(&collector->links, err) || sorter_close(&collector->kernels, err))
        return -1;
    collectives_index(&collector->collectives);
    if (matmuls_of(arena, &collector->trace->matmuls, &collector->pieces, &collector->collectives, origin,
                   err))
        return -1;
    return sorter_close(&collector->pieces, err);
}

static int join_on_device(struct arena *arena, struct collector *collector, struct error *err) {
    EACH (known, &collector->all_names) {
        const struct kernel_name *name = *known;
        if (name->calls)
            LIST_PUSH(
                arena, &collector->trace->kernel_totals,
                (struct kernel_total){arena_copy(arena, name->text), name->calls, name->nanoseconds / 1000});
    }
    return join(arena, collector, err);
}

static void collector_open(struct collector *collector, struct trace *trace, const char *path) {
    *trace = (struct trace){.path = path};
    *collector = (struct collector){.trace = trace,
                                    .host = host_event_sorter(),
                                    .spans = timeline_sorter(),
                                    .kernels = SORTER_OF(struct kernel, compare_kernels),
                                    .pieces = piece_sorter()};
    collector->names.arena = collector->shapes.arena = &collector->arena;
}

static void collector_close(struct collector *collector) {
    struct sorter *left[] = {&collector->host, &collector->spans, &collector->kernels, &collector->links,
                             &collector->pieces};
    for (size_t i = 0; i < COUNT_OF(left); i++)
        sorter_close(left[i], &(struct error){0});
    arena_free(&collector->arena);
}

/* Only a trace's end shows that it has no device work, and a pipe cannot be read twice. */
struct readings {
    struct collector on_device, on_host;
    struct host_work host_work;
    bool may_be_on_host;
};

static void take_in_both(void *context, const struct trace_event *event) {
    struct readings *readings = context;
    take_event(&readings->on_device, event);
    readings->may_be_on_host &= !readings->on_device.trace->device_events;
    if (readings->may_be_on_host)
        host_work_take(&readings->host_work, event);
}

static int join_on_host(struct arena *arena, struct trace *trace, struct collector *collector,
                        struct error *err) {
    collector->trace->header = trace->header;
    if (join(arena, collector, err))
        return -1;
    *trace = *collector->trace;
    trace->on_host = true;
    /* Operators nest, so their own durations would not add up. */
    trace->class_us[CLASS_OTHER_OPERATOR] =
        fmax(0, trace->timeline.us[TIME_COMPUTE] - trace->class_us[CLASS_MATMUL]);
    return 0;
}

int trace_analyse(struct arena *arena, struct trace *trace, const char *path, bool may_be_on_host,
                  struct error *err) {
    struct trace on_host;
    struct readings readings = {.host_work = {take_event, &readings.on_host, 0},
                                .may_be_on_host = may_be_on_host};
    collector_open(&readings.on_device, trace, path);
    collector_open(&readings.on_host, &on_host, path);
    int result = events_read(path, &trace->header, take_in_both, &readings, err);
    if (result == 0)
        result = readings.may_be_on_host && on_host.device_events
                     ? join_on_host(arena, trace, &readings.on_host, err)
                     : join_on_device(arena, &readings.on_device, err);
    collector_close(&readings.on_device);
    collector_close(&readings.on_host);
    return result;
}

const char *trace_method(const struct trace *trace) {
    if (trace->class_kernels[CLASS_MATMUL])
        return trace->class_kernels[CLASS_MATMUL_BY_NAME] ? "mixed" : "operator";
    return trace->class_kernels[CLASS_MATMUL_BY_NAME] ? "name" : "none";
}

struct strings trace_losses(struct arena *arena, const struct trace *trace) {
    struct strings losses = {0};
    if (trace->header.untimed_events)
        LIST_PUSH(arena, &losses,
                  arena_printf(arena, "%zu event%s without a usable \"ts\" and \"dur\" did not count",
                               trace->header.untimed_events, plural(trace->header.untimed_events)));
    return losses;
}

struct strings trace_caveats(struct arena *arena, const struct trace *trace) {
    struct strings caveats = trace_losses(arena, trace);
    bool unsized = false;
    EACH (matmul, &trace->matmuls)
        unsized |= matmul->shape.operator_name && !matmul->shape.sized;
    if (!trace->device_events)
        LIST_PUSH(arena, &caveats,
                  "no device work was recorded; profile with ProfilerActivity.CUDA, or give --cpu for a run "
                  "on the CPU");
    if (trace->on_host)
        LIST_PUSH(arena, &caveats,
                  "no device work was recorded, so these are the operators' own times on the CPU");
    if (unsized)
        LIST_PUSH(arena, &caveats,
                  "calls without shapes are grouped by kernel, so a range may span several shapes; "
                  "profile with record_shapes=True");
    if (trace->class_kernels[CLASS_MATMUL_BY_NAME])
        LIST_PUSH(arena, &caveats,
                  "some kernels have no operator, and were taken for matmuls by their names");
    if (trace->several_devices)
        LIST_PUSH(arena, &caveats, "the timeline is the union of several devices");
    return caveats;
}
