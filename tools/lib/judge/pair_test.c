#include "judge/pair_test.h"

#include <math.h>

#include "base/quantile.h"
#include "judge/student.h"

/* Half of the 1% that is promised: the other half allows for noise that is not normal, and for the outliers.
 */
#define FALSE_ALARMS_PER_RUN 0.005
#define SETTLED_CHANCE 0.01
#define FALSE_GAIN_CHANCE 0.001

/* In median absolute deviations: nearly five standard deviations of normal noise. */
#define OUTLIER_DISTANCE 7.0

/* Only this share of the pairs, the slowest, can be outliers. */
#define OUTLIER_SHARE 0.25

static int compare_slowest_first(const void *left, const void *right) {
    const struct pair_sample *a = left, *b = right;
    return COMPARE(b->base + b->head, a->base + a->head);
}

/* Dropping whatever lies far out would overstate confidence, as a few samples may huddle by luck. But a
 * disturbance only ever slows a process, and under plain noise a pair's sum says nothing of its difference.
 */
static size_t keep_undisturbed(double *kept, struct pair_sample *samples, size_t count) {
    for (size_t i = 0; i < count; i++)
        kept[i] = samples[i].head - samples[i].base;
    sort_numbers(kept, count);
    double median = quantile_of_sorted(kept, count, 0.5);
    double reach = OUTLIER_DISTANCE * median_distance(kept, count, median);
    size_t slowest = count > LEAST_PAIRS ? (size_t)(OUTLIER_SHARE * (double)count) : 0, taken = 0;
    sort_items(samples, count, sizeof *samples, compare_slowest_first);
    for (size_t i = 0; i < count; i++) {
        double difference = samples[i].head - samples[i].base;
        if (i >= slowest || fabs(difference - median) <= reach)
            kept[taken++] = difference;
    }
    return taken;
}

struct pair_estimate pair_estimate_of(struct pair_sample *samples, size_t count) {
    struct arena scratch = {0};
    double *differences = ARENA_ARRAY(&scratch, double, count), mean = 0, squares = 0;
    int kept = (int)keep_undisturbed(differences, samples, count);
    for (int i = 0; i < kept; i++)
        mean += differences[i] / kept;
    for (int i = 0; i < kept; i++)
        squares += (differences[i] - mean) * (differences[i] - mean);
    arena_free(&scratch);
    return (struct pair_estimate){mean, kept > 1 ? sqrt(squares / (kept - 1) / kept) : INFINITY, (int)count,
                                  kept};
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

enum verdict pair_verdict(const struct pair_estimate *estimate, struct tolerance tolerance,
                          size_t series_count, bool had_all_pairs) {
    if (estimate->mean > tolerance.worse)
        return chance_of(estimate, estimate->mean) < FALSE_ALARMS_PER_RUN / (double)series_count
                   ? VERDICT_SLOWER
                   : VERDICT_INCONCLUSIVE;
    if (is_gain(estimate, tolerance))
        return VERDICT_FASTER;
    /* The threshold bounds the estimate and not its interval, once the interval is narrow enough to trust it.
     */
    double margin = pair_margin(estimate);
    bool precise = had_all_pairs && estimate->count >= LEAST_PAIRS &&
                   (margin <= tolerance.worse || estimate->mean + margin <= tolerance.worse);
    return precise || rules_out_slowdown(estimate, tolerance) ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}
