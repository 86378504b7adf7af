#include "harness/parallel.h"

#include "device/host.h"
#include "device/pool.h"

struct ranges {
    size_t count, piece;
    range_task *task;
    void *context;
};

size_t parallel_threads(const struct device *device) {
    return device->memory ? (size_t)host_usable_cpus() : 1;
}

static void run_piece(void *context, size_t index, size_t thread) {
    (void)thread;
    const struct ranges *ranges = context;
    size_t first = index * ranges->piece, left = ranges->count - first;
    ranges->task(ranges->context, first, first + (left < ranges->piece ? left : ranges->piece));
}

void parallel_ranges(size_t threads, size_t count, size_t piece, range_task *task, void *context) {
    struct ranges ranges = {count, piece, task, context};
    size_t pieces = (count + piece - 1) / piece, useful = threads < pieces ? threads : pieces;
    struct arena arena = {0};
    struct pool *pool;
    struct error no_threads; /* which costs only time */
    if (useful > 1 && pool_start(&arena, &pool, useful, &no_threads) == 0) {
        pool_run(pool, run_piece, &ranges, pieces);
        pool_stop(pool);
    } else {
        for (size_t index = 0; index < pieces; index++)
            run_piece(&ranges, index, 0);
    }
    arena_free(&arena);
}
