#include "sweep_report/fields.h"

#include <inttypes.h>
#include <math.h>

const char *exact_text(struct arena *arena, double us) {
    return arena_printf(arena, "%.15g", round(us * 1000) / 1000);
}

const char *number_text(struct arena *arena, struct number number) {
    return number.known ? arena_printf(arena, "%.15g", round(number.value * 1e6) / 1e6) : NULL;
}

static const char *size_text(struct arena *arena, const struct shape *shape, int64_t size) {
    return shape->sized ? arena_printf(arena, "%" PRId64, size) : NULL;
}

static const char *median_text(struct arena *arena, const struct distribution *distribution) {
    return distribution->count ? exact_text(arena, distribution->us[Q_MEDIAN]) : NULL;
}

struct named_values fields_of_matmul(struct arena *arena, const struct matmul *matmul) {
    const struct shape *shape = &matmul->shape;
    const struct overlap *overlap = &matmul->slowest_overlap;
    const double *us = matmul->calls.us;
    const struct named_value fields[] = {
        {"name", matmul->kernel, false},
        {"label", matmul->label, false},
        {"found_by", matmul->by_name ? "name" : "operator", false},
        {"operator", shape->operator_name, false},
        {"batch", size_text(arena, shape, shape->batch), true},
        {"m", size_text(arena, shape, shape->m), true},
        {"n", size_text(arena, shape, shape->n), true},
        {"k", size_text(arena, shape, shape->k), true},
        {"dtype", *shape->type ? shape->type : NULL, false},
        {"layout", *shape->layout ? shape->layout : NULL, false},
        {"count", arena_printf(arena, "%zu", matmul->calls.count), true},
        {"min_us", exact_text(arena, us[Q_MIN]), true},
        {"median_us", exact_text(arena, us[Q_MEDIAN]), true},
        {"p95_us", exact_text(arena, us[Q_P95]), true},
        {"max_us", exact_text(arena, us[Q_MAX]), true},
        {"range_us", exact_text(arena, matmul_range(matmul)), true},
        {"total_us", exact_text(arena, matmul->total_us), true},
        {"overlapped_count", arena_printf(arena, "%zu", matmul->beside.count), true},
        {"overlapped_median_us", median_text(arena, &matmul->beside), true},
        {"alone_median_us", median_text(arena, &matmul->alone), true},
        {"slowest_at_us", exact_text(arena, matmul->slowest_at_us), true},
        {"slowest_collective", overlap->longest, false},
        {"slowest_collective_count", arena_printf(arena, "%zu", overlap->count), true},
        {"slowest_overlap_us", exact_text(arena, overlap->us), true},
    };
    struct named_values list = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        LIST_PUSH(arena, &list, fields[i]);
    return list;
}
