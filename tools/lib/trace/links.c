#include "trace/links.h"

static bool is_launch(const struct host_event *event) {
    return event->correlation != NO_CORRELATION;
}

/* Whatever encloses an event comes before it. */
static int compare_host_events(const void *a, const void *b) {
    const struct host_event *x = a, *y = b;
    if (x->thread != y->thread)
        return COMPARE(x->thread, y->thread);
    if (x->start != y->start)
        return COMPARE(x->start, y->start);
    return is_launch(x) != is_launch(y) ? COMPARE(is_launch(x), is_launch(y)) : COMPARE(y->end, x->end);
}

static int compare_links(const void *a, const void *b) {
    const struct link *x = a, *y = b;
    return x->correlation != y->correlation ? COMPARE(x->correlation, y->correlation)
                                            : COMPARE(y->call, x->call);
}

struct sorter host_event_sorter(void) {
    return SORTER_OF(struct host_event, compare_host_events);
}

void host_add_operator(struct sorter *host, const struct trace_event *event, const struct shape *shape) {
    sorter_add(host, &(struct host_event){event->thread, event->start, event->end, NO_CORRELATION, shape});
}

/* Its middle stands for it: times are rounded, so its ends may stick out of its operator. */
void host_add_launch(struct sorter *host, const struct trace_event *event) {
    int64_t middle = event->start + (event->end - event->start) / 2;
    if (event->correlation != NO_CORRELATION && !name_is_graph_launch(event->name))
        sorter_add(host, &(struct host_event){event->thread, middle, middle, event->correlation, NULL});
}

struct linker {
    struct arena arena;
    struct sorter links;
    struct host_event matmul; /* the open one, if it has a shape */
    struct {
        LIST_OF(int64_t);
    } launches; /* its own, so far */
    uint64_t calls;
};

/* A matmul that calls another is a wrapper, as under autocast, and its own kernels only convert types. */
static void close_matmul(struct linker *linker, bool is_wrapper) {
    linker->calls++;
    EACH (correlation, &linker->launches)
        sorter_add(&linker->links, &(struct link){*correlation, is_wrapper ? 0 : linker->calls,
                                                  is_wrapper ? NULL : linker->matmul.shape});
    linker->launches.count = 0;
    linker->matmul.shape = NULL;
}

struct sorter links_of(struct sorter *host) {
    struct linker linker = {.links = SORTER_OF(struct link, compare_links)};
    uint64_t thread = 0;
    int64_t operators_end = INT64_MIN;
    for (const struct host_event *event; (event = sorter_take(host)); thread = event->thread) {
        if (event->thread != thread)
            operators_end = INT64_MIN;
        /* An operator that starts just as the matmul ends is its successor, not its part. */
        bool inside = event->start < linker.matmul.end || event->end <= linker.matmul.end;
        if (linker.matmul.shape && (event->thread != thread || !inside))
            close_matmul(&linker, false);
        if (event->shape) {
            close_matmul(&linker, event->start < linker.matmul.end && event->end <= linker.matmul.end);
            linker.matmul = *event;
        }
        if (!is_launch(event))
            operators_end = event->end > operators_end ? event->end : operators_end;
        else if (linker.matmul.shape)
            LIST_PUSH(&linker.arena, &linker.launches, event->correlation);
        else if (event->start <= operators_end)
            sorter_add(&linker.links, &(struct link){.correlation = event->correlation});
    }
    close_matmul(&linker, false);
    arena_free(&linker.arena);
    return linker.links;
}
