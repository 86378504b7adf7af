#include "trace/collector.h"

#include "trace/links.h"

/* A trace whose other events start later than this does not count its time from zero. */
enum { NEAR_ZERO_NANOSECONDS = 1000000000 };

struct device_event {
    struct interval when;
    int64_t correlation;
    struct kernel_name *name;
    const char *collective; /* NULL for any other work */
    int64_t kind; /* an enum event_kind, as wide as the rest so that no padding is written to disk */
};

/* What is left of a kernel to be matched with its launch. */
struct kernel {
    int64_t correlation;
    struct interval when;
    const struct kernel_name *name;
};

/* These stand for the names of kernels that only show that their launches are not lost. */
static const struct kernel_name a_collective, an_unstamped_kernel;

static int compare_kernels(const void *a, const void *b) {
    return COMPARE(((const struct kernel *)a)->correlation, ((const struct kernel *)b)->correlation);
}

static int compare_device_events(const void *a, const void *b) {
    return COMPARE(((const struct device_event *)a)->when.end, ((const struct device_event *)b)->when.end);
}

static void count_kernel(struct collector *collector, enum kernel_class class, const struct interval *when) {
    collector->trace->class_kernels[class]++;
    collector->class_nanoseconds[class] += (double)(when->end - when->start);
}

static void take_device_event(struct collector *collector, const struct device_event *event) {
    const struct interval *when = &event->when;
    if (!collector->trace->device_events++)
        collector->first_device = when->device;
    collector->trace->several_devices |= when->device != collector->first_device;
    event->name->calls++;
    event->name->nanoseconds += (double)(when->end - when->start);

    enum activity activity = event->kind == EVENT_MEMCPY ? ACTIVITY_MEMCPY : ACTIVITY_COMPUTE;
    if (event->collective) {
        activity = ACTIVITY_COMM;
        collectives_add(&collector->arena, &collector->collectives, *when, event->collective);
        count_kernel(collector, CLASS_COLLECTIVE, when);
    }
    sorter_add(&collector->spans, &(struct activity_span){when->start, when->end, activity});
    if (event->kind == EVENT_KERNEL)
        sorter_add(&collector->kernels, &(struct kernel){event->correlation, *when,
                                                         event->collective ? &a_collective : event->name});
}

static struct device_event device_event_of(struct catalogue *catalogue, const struct trace_event *given) {
    struct device_event event = {.when = {given->device, given->start, given->end},
                                 .correlation = given->correlation,
                                 .name = catalogue_kernel(catalogue, given->name),
                                 .kind = given->kind};
    /* RCCL runs every operation in one generic kernel, so the profiler's name for it says more. */
    if (given->kind == EVENT_KERNEL && *given->collective)
        event.collective = catalogue_kernel(catalogue, given->collective)->text;
    else if (given->kind == EVENT_KERNEL && event.name->hint == HINT_COLLECTIVE)
        event.collective = event.name->text;
    return event;
}

void collector_take(void *context, const struct trace_event *event) {
    struct collector *collector = context;
    if (event->start && event->start < collector->earliest_start)
        collector->earliest_start = event->start;
    if (event->kind == EVENT_OPERATOR) {
        host_add_operator(&collector->host, event, catalogue_operator(&collector->catalogue, event));
    } else if (event->kind == EVENT_LAUNCH) {
        host_add_launch(&collector->host, event);
    } else if (event->kind != EVENT_ANNOTATION) {
        struct device_event on_device = device_event_of(&collector->catalogue, event);
        collector->has_device_work = true;
        if (event->start)
            take_device_event(collector, &on_device);
        else
            sorter_add(&collector->at_zero, &on_device);
    }
}

/* A profiler leaves the time at zero where the GPU did not report it. */
static void settle_events_at_zero(struct collector *collector) {
    bool is_all_at_zero = collector->earliest_start == INT64_MAX;
    bool counts_from_zero = is_all_at_zero || collector->earliest_start < NEAR_ZERO_NANOSECONDS;
    for (const struct device_event *event; (event = sorter_take(&collector->at_zero));) {
        if (counts_from_zero && event->when.end > 0) {
            take_device_event(collector, event);
            continue;
        }
        collector->trace->unstamped_events++;
        if (event->kind == EVENT_KERNEL)
            sorter_add(&collector->kernels,
                       &(struct kernel){event->correlation, event->when, &an_unstamped_kernel});
    }
}

/* Without one of its kernels a call would look fast, so it is left out whole. */
static void spoil_call(struct collector *collector, const struct link *link) {
    if (link->call)
        sorter_add(&collector->pieces, &(struct piece){.call = link->call});
}

/* `link` has no shape if the kernel has no operator. */
static void classify_kernel(struct collector *collector, const struct kernel *kernel, const struct link *link,
                            uint64_t *lone_calls) {
    static const struct shape no_operator;
    if (kernel->name == &a_collective)
        return;
    if (kernel->name == &an_unstamped_kernel) {
        spoil_call(collector, link);
        return;
    }
    struct piece piece = {link->call, kernel->when, link->shape ? link->shape : &no_operator,
                          kernel->name->text};
    enum kernel_class class = link->shape ? CLASS_OTHER_OPERATOR : CLASS_UNCLASSIFIED;
    if (link->call) {
        class = CLASS_MATMUL;
    } else if (kernel->name->hint == HINT_MATMUL && piece.shape->kind != OPERATOR_NO_MATMUL) {
        class = CLASS_MATMUL_BY_NAME;
        piece.call = FIRST_CALL_BY_NAME + (*lone_calls)++;
    }
    count_kernel(collector, class, &kernel->when);
    if (piece.call)
        sorter_add(&collector->pieces, &piece);
}

/* Takes all links that share the next one's correlation, as one. */
static struct link take_launch(struct sorter *links, const struct link **next) {
    struct link launch = **next;
    for (; *next && (*next)->correlation == launch.correlation; *next = sorter_take(links))
        launch.starts_kernels |= (*next)->starts_kernels;
    return launch;
}

/* Both the launches and the kernels come in the order of their correlations. */
static void match_kernels(struct collector *collector) {
    static const struct link no_launch;
    uint64_t lone_calls = 0;
    const struct link *next_link = sorter_take(&collector->links);
    const struct kernel *kernel = sorter_take(&collector->kernels);
    while (kernel || next_link) {
        if (kernel && (!next_link || kernel->correlation < next_link->correlation)) {
            classify_kernel(collector, kernel, &no_launch, &lone_calls);
            kernel = sorter_take(&collector->kernels);
            continue;
        }
        struct link launch = take_launch(&collector->links, &next_link);
        bool has_kernel = kernel && kernel->correlation == launch.correlation;
        for (; kernel && kernel->correlation == launch.correlation; kernel = sorter_take(&collector->kernels))
            classify_kernel(collector, kernel, &launch, &lone_calls);
        collector->trace->launches += launch.starts_kernels;
        if (launch.starts_kernels && !has_kernel) {
            collector->trace->launches_without_kernel++;
            spoil_call(collector, &launch);
        }
    }
}

static void keep_totals(struct arena *arena, const struct collector *collector) {
    struct trace *trace = collector->trace;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        trace->class_us[i] = collector->class_nanoseconds[i] / 1000;
    EACH (known, &collector->catalogue.kernel_names) {
        const struct kernel_name *name = *known;
        if (name->calls && !trace->on_host)
            LIST_PUSH(
                arena, &trace->kernel_totals,
                (struct kernel_total){arena_copy(arena, name->text), name->calls, name->nanoseconds / 1000});
    }
}

/* Each sorter is closed as soon as it is spent, so that few hold memory and disk at once. */
int collector_join(struct arena *arena, struct collector *collector, struct error *err) {
    settle_events_at_zero(collector);
    int64_t origin = 0;
    collector->trace->timeline = device_timeline_of(&collector->spans, &origin);
    if (sorter_close(&collector->at_zero, err) || sorter_close(&collector->spans, err))
        return -1;
    collector->links = links_of(&collector->host);
    if (sorter_close(&collector->host, err))
        return -1;
    match_kernels(collector);
    if (sorter_close(&collector->links, err) || sorter_close(&collector->kernels, err))
        return -1;
    keep_totals(arena, collector);
    collectives_index(&collector->collectives);
    if (matmuls_of(arena, &collector->trace->matmuls, &collector->pieces, &collector->collectives, origin,
                   err))
        return -1;
    return sorter_close(&collector->pieces, err);
}

void collector_open(struct collector *collector, struct trace *trace) {
    *collector = (struct collector){.trace = trace,
                                    .host = host_event_sorter(),
                                    .spans = timeline_sorter(),
                                    .kernels = SORTER_OF(struct kernel, compare_kernels),
                                    .pieces = piece_sorter(),
                                    .at_zero = SORTER_OF(struct device_event, compare_device_events),
                                    .earliest_start = INT64_MAX};
    collector->catalogue = catalogue_open(&collector->arena);
}

void collector_close(struct collector *collector) {
    struct sorter *left[] = {&collector->host,  &collector->spans,  &collector->kernels,
                             &collector->links, &collector->pieces, &collector->at_zero};
    for (size_t i = 0; i < COUNT_OF(left); i++)
        sorter_close(left[i], &(struct error){0});
    arena_free(&collector->arena);
}
