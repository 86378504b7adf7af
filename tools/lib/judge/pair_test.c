#include "judge/pair_test.h"

#include <math.h>

#include "base/quantile.h"
#include "judge/student.h"

#define FALSE_ALARMS_PER_RUN 0.01
#define SETTLED_CHANCE 0.01
#define FALSE_GAIN_CHANCE 0.001

/* In median absolute deviations: about four standard deviations of normal noise. A nearer cut would clip
 * honest samples often enough to overstate confidence. */
#define OUTLIER_DISTANCE 6.0

/* Of a few samples the deviation may be tiny by luck, so no more than this share is ever dropped. */
#define OUTLIER_SHARE 0.25

static double median_deviation(const double *sorted, size_t count, double median) {
    struct arena scratch = {0};
    double *deviations = ARENA_ARRAY(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        deviations[i] = fabs(sorted[i] - median);
    sort_numbers(deviations, count);
    double deviation = quantile_of_sorted(deviations, count, 0.5);
    arena_free(&scratch);
    return deviation;
}

struct pair_estimate pair_estimate_of(double *samples, size_t count) {
    sort_numbers(samples, count);
    double median = quantile_of_sorted(samples, count, 0.5);
    double reach = OUTLIER_DISTANCE * median_deviation(samples, count, median);
    size_t first = 0, end = count;
    for (size_t left = count > LEAST_PAIRS ? (size_t)(OUTLIER_SHARE * (double)count) : 0; left; left--) {
        double below = median - samples[first], above = samples[end - 1] - median;
        if (fmax(below, above) <= reach)
            break;
        if (below > above)
            first++;
        else
            end--;
    }
    double kept = (double)(end - first), mean = 0, squares = 0;
    for (size_t i = first; i < end; i++)
        mean += samples[i] / kept;
    for (size_t i = first; i < end; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    return (struct pair_estimate){mean, kept > 1 ? sqrt(squares / (kept - 1) / kept) : INFINITY, (int)count,
                                  (int)kept};
}

double pair_margin(const struct pair_estimate *estimate) {
    return estimate->kept > 1 ? student_critical(0.025, estimate->kept - 1) * estimate->error : INFINITY;
}

/* The chance of an estimate this far past a true value, where `distance` is how far. */
static double chance_of(const struct pair_estimate *estimate, double distance) {
    if (estimate->count < LEAST_PAIRS || distance <= 0)
        return 1;
    return estimate->error > 0 ? student_tail(distance / estimate->error, estimate->kept - 1) : 0;
}

static bool is_gain(const struct pair_estimate *estimate, struct tolerance tolerance) {
    return estimate->mean < -tolerance.better && chance_of(estimate, -estimate->mean) < FALSE_GAIN_CHANCE;
}

static bool rules_out_slowdown(const struct pair_estimate *estimate, struct tolerance tolerance) {
    return chance_of(estimate, tolerance.worse - estimate->mean) < SETTLED_CHANCE;
}

bool pair_is_settled(const struct pair_estimate *estimate, struct tolerance tolerance) {
    return is_gain(estimate, tolerance) ||
           (rules_out_slowdown(estimate, tolerance) && estimate->mean >= -tolerance.better);
}

enum finding_kind pair_verdict(const struct pair_estimate *estimate, struct tolerance tolerance,
                               size_t series_count, bool had_all_pairs) {
    if (estimate->mean > tolerance.worse)
        return chance_of(estimate, estimate->mean) < FALSE_ALARMS_PER_RUN / (double)series_count
                   ? FOUND_SLOWER
                   : FOUND_INCONCLUSIVE;
    if (is_gain(estimate, tolerance))
        return FOUND_FASTER;
    /* The threshold bounds the estimate and not its interval, once the interval is narrow enough to trust it.
     */
    double margin = pair_margin(estimate);
    bool precise = had_all_pairs && estimate->count >= LEAST_PAIRS &&
                   (margin <= tolerance.worse || estimate->mean + margin <= tolerance.worse);
    return precise || rules_out_slowdown(estimate, tolerance) ? FOUND_SAME : FOUND_INCONCLUSIVE;
}
