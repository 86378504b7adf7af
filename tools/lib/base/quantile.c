#include "base/quantile.h"

#include <math.h>

#include "base/arena.h"

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

void sort_numbers(double *values, size_t count) {
    sort_items(values, count, sizeof *values, compare_numbers);
}

double quantile_of_sorted(const double *sorted, size_t count, double fraction) {
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;
    double weight = position - (double)below;
    if (weight == 0 || sorted[below] == sorted[below + 1])
        return sorted[below];
    return sorted[below] * (1 - weight) + sorted[below + 1] * weight;
}

double median_distance(const double *values, size_t count, double centre) {
    struct arena scratch = {0};
    double *distances = ARENA_ARRAY(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(values[i] - centre);
    sort_numbers(distances, count);
    double median = quantile_of_sorted(distances, count, 0.5);
    arena_free(&scratch);
    return median;
}
