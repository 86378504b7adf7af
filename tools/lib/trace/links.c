#include "trace/links.h"

#include "trace/names.h"

/* An operator, or a launch. */
struct host_event {
    uint64_t thread;
    int64_t start, end;
    int64_t correlation; /* NO_CORRELATION for an operator */
    union {
        const struct shape *shape;
        struct {
            uint32_t starts_kernels, replays_graph;
        } launch;
    };
};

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
    if (is_launch(x) || is_launch(y))
        return COMPARE(is_launch(x), is_launch(y));
    /* Rounding can give aten::matmul the very times of the aten::mm inside it. */
    return x->end != y->end ? COMPARE(y->end, x->end) : COMPARE(x->shape->kind, y->shape->kind);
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
    sorter_add(host,
               &(struct host_event){event->thread, event->start, event->end, NO_CORRELATION, .shape = shape});
}

/* Its middle stands for it: times are rounded, so its ends may stick out of its operator. */
void host_add_launch(struct sorter *host, const struct trace_event *event) {
    if (event->correlation == NO_CORRELATION)
        return;
    int64_t middle = event->start + (event->end - event->start) / 2;
    struct host_event launch = {
        event->thread, middle, middle, event->correlation,
        .launch = {name_starts_kernels(event->name), name_is_graph_launch(event->name)}};
    sorter_add(host, &launch);
}

struct linker {
    struct arena arena;
    struct sorter links;
    struct {
        LIST_OF(struct host_event);
    } open;              /* the operators round the current event, with the innermost last */
    size_t matmul_depth; /* how many of them reach down to the open matmul; 0 if there is none */
    struct {
        LIST_OF(struct link);
    } waiting; /* the open matmul's launches, until it is known to be no wrapper */
    uint64_t calls;
};

/* A matmul that calls another is a wrapper, as under autocast, and its own kernels only convert types. */
static void close_matmul(struct linker *linker, bool is_wrapper) {
    linker->calls++;
    EACH (link, &linker->waiting) {
        link->call = is_wrapper ? 0 : linker->calls;
        sorter_add(&linker->links, link);
    }
    linker->waiting.count = 0;
    linker->matmul_depth = 0;
}

/* An operator that starts just as another ends is its successor, not its part. */
static bool encloses(const struct host_event *outer, const struct host_event *event) {
    return outer->thread == event->thread && (event->start < outer->end || event->end <= outer->end);
}

static void leave_operators(struct linker *linker, const struct host_event *event) {
    while (linker->open.count && !encloses(&linker->open.items[linker->open.count - 1], event))
        linker->open.count--;
    if (linker->matmul_depth > linker->open.count)
        close_matmul(linker, false);
}

static const struct host_event *open_matmul(const struct linker *linker) {
    return linker->matmul_depth ? &linker->open.items[linker->matmul_depth - 1] : NULL;
}

static void enter_operator(struct linker *linker, const struct host_event *event) {
    const struct host_event *outer = open_matmul(linker);
    /* Inside one of PyTorch's own matmuls, which knows the sizes, a name alone starts no call. */
    enum operator_kind least_kind = outer ? outer->shape->kind : OPERATOR_NAMED_MATMUL;
    if (event->shape->kind >= least_kind) {
        close_matmul(linker, outer && event->end <= outer->end);
        linker->matmul_depth = linker->open.count + 1;
    }
    LIST_PUSH(&linker->arena, &linker->open, *event);
}

static void take_launch(struct linker *linker, const struct host_event *event) {
    struct link link = {.correlation = event->correlation, .starts_kernels = event->launch.starts_kernels};
    if (!linker->open.count || event->launch.replays_graph) {
        sorter_add(&linker->links, &link);
        return;
    }
    const struct host_event *innermost = &linker->open.items[linker->open.count - 1];
    link.shape = innermost->shape;
    const struct host_event *matmul = open_matmul(linker);
    /* An operator that only has a matmul's name may do other work too, by way of other operators. */
    if (matmul && (matmul == innermost || matmul->shape->kind == OPERATOR_MATMUL)) {
        link.shape = matmul->shape;
        LIST_PUSH(&linker->arena, &linker->waiting, link);
    } else {
        sorter_add(&linker->links, &link);
    }
}

struct sorter links_of(struct sorter *host) {
    struct linker linker = {.links = SORTER_OF(struct link, compare_links)};
    for (const struct host_event *event; (event = sorter_take(host));) {
        leave_operators(&linker, event);
        if (is_launch(event))
            take_launch(&linker, event);
        else
            enter_operator(&linker, event);
    }
    close_matmul(&linker, false);
    arena_free(&linker.arena);
    return linker.links;
}
