#include "sweep/sweep.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/quantile.h"

/* One shape, as each trace saw it. */
struct matmul_sightings {
    LIST_OF(struct matmul);
};

static struct distribution pool_distributions(const struct matmul_sightings *sightings, size_t offset) {
    struct arena scratch = {0};
    struct distribution pooled = {0};
    double *values = ARENA_ARRAY(&scratch, double, sightings->count);
    for (size_t quantile = 0; quantile < QUANTILE_COUNT; quantile++) {
        size_t count = 0;
        pooled.count = 0;
        EACH (matmul, sightings) {
            const struct distribution *own = (const void *)((const char *)matmul + offset);
            pooled.count += own->count;
            if (own->count)
                values[count++] = own->us[quantile];
        }
        sort_numbers(values, count);
        if (count)
            pooled.us[quantile] = quantile_of_sorted(values, count,
                                                     quantile == Q_MIN   ? 0
                                                     : quantile == Q_MAX ? 1
                                                                         : 0.5);
    }
    arena_free(&scratch);
    return pooled;
}

static struct matmul pool_matmuls(const struct matmul_sightings *sightings) {
    struct matmul pooled = sightings->items[0];
    double total = 0;
    EACH (matmul, sightings) {
        total += matmul->total_us;
        if (matmul->calls.us[Q_MAX] > pooled.calls.us[Q_MAX])
            pooled = *matmul; /* for what it says of the slowest call */
    }
    pooled.total_us = total;
    pooled.calls = pool_distributions(sightings, offsetof(struct matmul, calls));
    pooled.alone = pool_distributions(sightings, offsetof(struct matmul, alone));
    pooled.beside = pool_distributions(sightings, offsetof(struct matmul, beside));
    return pooled;
}

static int compare_traces(const void *a, const void *b) {
    const struct trace *x = a, *y = b;
    int order = COMPARE(x->header.rank.value, y->header.rank.value);
    return order ? order : strverscmp(x->path, y->path);
}

void cell_summarise(struct arena *arena, struct cell *cell, enum ranking ranking) {
    struct arena scratch = {0};
    struct map by_label = {.arena = &scratch};
    struct strings labels = {0};
    LIST_SORT(&cell->traces, compare_traces);
    EACH (trace, &cell->traces) {
        cell->measured_traces += trace->device_events > 0;
        matmuls_rank(&trace->matmuls, ranking);
        EACH (matmul, &trace->matmuls) {
            struct matmul_sightings *sightings = map_get(&by_label, matmul->label);
            if (!sightings) {
                map_add(&by_label, matmul->label, sightings = ARENA_NEW(&scratch, struct matmul_sightings));
                LIST_PUSH(&scratch, &labels, matmul->label);
            }
            LIST_PUSH(&scratch, sightings, *matmul);
        }
    }
    EACH (trace, &cell->traces)
        for (size_t i = 0; i < TIME_PART_COUNT && trace->device_events; i++)
            cell->timeline.us[i] += trace->timeline.us[i] / (double)cell->measured_traces;
    EACH (label, &labels)
        LIST_PUSH(arena, &cell->matmuls, pool_matmuls(map_get(&by_label, *label)));
    matmuls_rank(&cell->matmuls, ranking);
    arena_free(&scratch);
}

const char *cell_absent_ranks(struct arena *arena, const struct cell *cell) {
    double ranks = 0, world_size = 0, last = -1;
    EACH (trace, &cell->traces) {
        const struct trace_header *header = &trace->header;
        if (!trace->device_events || !header->rank.known || !header->world_size.known)
            continue;
        ranks += header->rank.value != last;
        last = header->rank.value;
        world_size = fmax(world_size, header->world_size.value);
    }
    return ranks < world_size ? arena_printf(arena, "it has traces of %.0f of %.0f ranks", ranks, world_size)
                              : NULL;
}

const struct matmul *cell_matmul(const struct cell *cell, const char *label) {
    EACH (matmul, &cell->matmuls)
        if (text_equal(matmul->label, label))
            return matmul;
    return NULL;
}
