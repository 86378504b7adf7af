#include "judge/pair_test.h"

#include <math.h>

#include "judge/student.h"

#define DEFAULT_FALSE_PASS 0.025
#define GROSS_CHANGE 0.5
#define FALSE_GAIN_CHANCE 0.001

/* What lies beyond each end of the 95% interval. */
#define INTERVAL_TAIL 0.025

/* A later build repeats a slowdown by noise alone with this chance. Chances multiply, so the first build
 * needs that much less certainty. */
#define REPEAT_CHANCE 0.05

/* Once a build was slower a slowdown is likely, so ruling it out takes this many times the certainty. */
#define REPEAT_PASS_DIVISOR 10

/* A slowdown stops early only if it is this likely to be beyond the threshold. Else the looks would give a
 * change that is just under it many chances to cross it. */
#define CLEAR_CHANCE 0.1

/* A view casts doubt if it is beyond the threshold with this chance of that being noise, or if it is beyond
 * the threshold by this cost, however noisy it is. */
#define DOUBT_CHANCE 0.1
#define DOUBT_COST 0.07

/* A machine with two speeds can give a few pairs the same ratio by luck, which Student's test takes for
 * proof. So many pairs are needed to stop early on a part of the pairs, or on one build. */
enum { CONVINCING_PAIRS = 8 };

/* Ways to look at a build's pairs, from the most faithful to the least noisy. A disturbance only ever slows a
 * process, so the calmest pairs are those with the least base plus head. That choice is blind to which side
 * was the slower, so it makes no false alarm. But it hides a slowdown that spares some processes, as the best
 * iteration hides one that spares some iterations. So a view counts only where those before it are too noisy.
 */
static const struct view {
    bool by_best;
    double calmest_share;
} views[] = {{false, 1}, {false, 0.75}, {true, 0.5}, {true, 0.25}};

enum { VIEW_COUNT = COUNT_OF(views) };

/* One build's pairs, and what they are held to. */
struct build {
    const struct pair_sample *samples;
    size_t count;
    const struct pair_rules *rules;
    bool is_first;
    bool is_over; /* it gets no more pairs */
    double false_alarm;
};

/* What one build shows. PAIRS_BUILD_AGAIN is a slowdown that could still be the build's luck. */
struct showing {
    enum pair_ruling ruling;
    struct pair_estimate estimate;
};

struct pair_rules pair_rules_of(struct tolerance tolerance, double false_alarm) {
    return (struct pair_rules){.tolerance = tolerance,
                               .false_alarm = false_alarm,
                               .false_pass = DEFAULT_FALSE_PASS,
                               .most_pairs = DEFAULT_MOST_PAIRS,
                               .builds = DEFAULT_BUILDS,
                               .gross = tolerance.worse + log1p(GROSS_CHANGE)};
}

struct ranked_pair {
    double sum, difference;
    size_t place;
};

/* Equal sums stay in their order, so that the runner and the judge agree whatever their qsort. */
static int compare_calmest_first(const void *left, const void *right) {
    const struct ranked_pair *a = left, *b = right;
    return a->sum != b->sum ? COMPARE(a->sum, b->sum) : COMPARE(a->place, b->place);
}

/* `ranked` is room for `count` pairs. */
static struct pair_estimate estimate_of(const struct view *view, const struct pair_sample *samples,
                                        size_t count, struct ranked_pair *ranked) {
    for (size_t i = 0; i < count; i++) {
        const struct pair_costs *costs = view->by_best ? &samples[i].best : &samples[i].value;
        ranked[i] = (struct ranked_pair){costs->base + costs->head, costs->head - costs->base, i};
    }
    const double wanted = fmax(ceil(view->calmest_share * (double)count), LEAST_PAIRS);
    const int kept = (int)fmin(wanted, (double)count);
    if ((size_t)kept < count)
        sort_items(ranked, count, sizeof *ranked, compare_calmest_first);
    double mean = 0, squares = 0;
    for (int i = 0; i < kept; i++)
        mean += ranked[i].difference / kept;
    for (int i = 0; i < kept; i++)
        squares += (ranked[i].difference - mean) * (ranked[i].difference - mean);
    const double error = kept > 1 ? sqrt(squares / (kept - 1) / kept) : INFINITY;
    return (struct pair_estimate){mean, error, (int)count, kept, view->by_best};
}

static void estimate_views(struct pair_estimate estimates[VIEW_COUNT], const struct pair_sample *samples,
                           size_t count) {
    struct arena scratch = {0};
    struct ranked_pair *ranked = arena_resize(&scratch, NULL, count * sizeof *ranked);
    for (int view = 0; view < VIEW_COUNT; view++)
        estimates[view] = estimate_of(&views[view], samples, count, ranked);
    arena_free(&scratch);
}

double pair_margin(const struct pair_estimate *estimate) {
    return estimate->kept > 1 ? student_critical(INTERVAL_TAIL, estimate->kept - 1) * estimate->error
                              : INFINITY;
}

/* The chance of an estimate this far past a true value, where `distance` is how far. */
static double chance_of(const struct pair_estimate *estimate, double distance) {
    if (estimate->kept < FEWEST_PAIRS || distance <= 0)
        return 1;
    return estimate->error > 0 ? student_tail(distance / estimate->error, estimate->kept - 1) : 0;
}

static double chance_above(const struct pair_estimate *estimate, double cost) {
    return chance_of(estimate, estimate->mean - cost);
}

static double chance_below(const struct pair_estimate *estimate, double cost) {
    return chance_of(estimate, cost - estimate->mean);
}

/* The part of the false alarms that one view may have at one look. Half are the last look's. The early looks
 * come at each even count from LEAST_PAIRS on, and their shares add up to the other half. */
static double share_of_look(const struct pair_estimate *estimate, bool is_last) {
    const double count = estimate->count;
    const double of_half = is_last ? 1 : LEAST_PAIRS * (1 / count - 1 / (count + 2));
    return of_half / 2 / VIEW_COUNT;
}

static bool shows_slowdown(const struct build *build, const struct pair_estimate *estimate, bool is_last) {
    const double threshold = build->rules->tolerance.worse;
    if (estimate->mean <= threshold ||
        chance_above(estimate, 0) >= build->false_alarm * share_of_look(estimate, is_last))
        return false;
    if (is_last)
        return true;
    const bool has_enough_pairs =
        estimate->kept == estimate->count || estimate->kept >= CONVINCING_PAIRS || !build->is_first;
    return has_enough_pairs && chance_above(estimate, threshold) < CLEAR_CHANCE;
}

static bool rules_out_slowdown(const struct build *build, const struct pair_estimate *estimate, int view) {
    double chance = build->rules->false_pass;
    if (!build->is_first)
        chance /= REPEAT_PASS_DIVISOR;
    else if (view > 0)
        chance /= VIEW_COUNT - 1;
    return chance_below(estimate, build->rules->tolerance.worse) < chance;
}

static bool casts_doubt(const struct build *build, const struct pair_estimate *estimate) {
    const double threshold = build->rules->tolerance.worse;
    return estimate->mean > threshold + DOUBT_COST ||
           (estimate->mean > threshold && chance_above(estimate, 0) < DOUBT_CHANCE);
}

/* For a series that is not slower. What looks like a gain gets the usual pairs to prove it. */
static enum pair_ruling same_or_faster(const struct build *build, const struct pair_estimate *estimate,
                                       bool is_last) {
    if (!build->is_first || estimate->mean >= -build->rules->tolerance.better)
        return PAIRS_SAME;
    if (chance_below(estimate, 0) < FALSE_GAIN_CHANCE)
        return PAIRS_FASTER;
    return is_last || estimate->count >= USUAL_PAIRS ? PAIRS_SAME : PAIRS_GO_ON;
}

/* The view to quote when none decides: the first that casts doubt, or else the least noisy. */
static struct pair_estimate most_telling(const struct build *build, const struct pair_estimate *estimates) {
    const struct pair_estimate *least_noisy = estimates;
    for (const struct pair_estimate *estimate = estimates; estimate < estimates + VIEW_COUNT; estimate++) {
        if (casts_doubt(build, estimate))
            return *estimate;
        least_noisy = estimate->error < least_noisy->error ? estimate : least_noisy;
    }
    return *least_noisy;
}

/* The first view that decides counts. But once one has cast doubt, no later one can clear the series. */
static struct showing look(const struct build *build, const struct pair_estimate *estimates, bool is_last) {
    bool in_doubt = false;
    for (int view = 0; view < VIEW_COUNT; view++) {
        const struct pair_estimate *estimate = &estimates[view];
        if (shows_slowdown(build, estimate, is_last))
            return (struct showing){PAIRS_BUILD_AGAIN, *estimate};
        if (!in_doubt && rules_out_slowdown(build, estimate, view))
            return (struct showing){same_or_faster(build, estimate, is_last), *estimate};
        in_doubt |= casts_doubt(build, estimate);
    }
    return (struct showing){PAIRS_GO_ON, most_telling(build, estimates)};
}

/* With no more pairs to come, less certainty has to do. */
static struct showing last_look(const struct build *build, const struct pair_estimate *estimates) {
    const struct showing showing = look(build, estimates, true);
    if (showing.ruling != PAIRS_GO_ON)
        return showing;

    /* A gross slowdown must not hide behind noise, however many series share the false alarms. */
    const double threshold = build->rules->tolerance.worse;
    for (const struct pair_estimate *estimate = estimates; estimate < estimates + VIEW_COUNT; estimate++) {
        const bool stands_out = estimate == estimates && chance_above(estimate, threshold) < INTERVAL_TAIL;
        if (estimate->mean > build->rules->gross && (stands_out || !build->is_first))
            return (struct showing){PAIRS_BUILD_AGAIN, *estimate};
    }

    /* The threshold bounds the estimate and not its interval, once that is narrow enough to trust. */
    const struct pair_estimate *estimate = &showing.estimate;
    const bool is_precise = build->is_first && chance_of(estimate, threshold) < INTERVAL_TAIL;
    if (estimate->mean <= threshold && (is_precise || chance_below(estimate, threshold) < INTERVAL_TAIL))
        return (struct showing){same_or_faster(build, estimate, true), *estimate};
    return (struct showing){PAIRS_INCONCLUSIVE, *estimate};
}

/* A gross slowdown needs no other build. It has then had none to share the false alarms with. */
static struct showing settle_if_gross(const struct build *build, struct showing showing,
                                      const struct pair_estimate *of_all) {
    if (showing.ruling != PAIRS_BUILD_AGAIN || chance_above(of_all, build->rules->gross) >= INTERVAL_TAIL)
        return showing;
    const bool is_sure =
        chance_above(of_all, 0) < build->rules->false_alarm * share_of_look(of_all, build->is_over);
    if (is_sure && (of_all->count >= CONVINCING_PAIRS || build->is_over || !build->is_first))
        showing.ruling = PAIRS_SLOWER;
    else if (of_all->count < CONVINCING_PAIRS && !build->is_over && build->is_first)
        showing.ruling = PAIRS_GO_ON; /* a few more pairs cost less than a build */
    return showing;
}

static struct showing judge_build(const struct build *build) {
    struct pair_estimate estimates[VIEW_COUNT];
    /* Only both orders together cancel a drift, so an early look leaves out an odd pair. */
    const size_t even_count = build->count - build->count % 2;
    const bool has_early_look = even_count >= LEAST_PAIRS;
    estimate_views(estimates, build->samples, has_early_look ? even_count : build->count);
    struct showing showing = {PAIRS_GO_ON, estimates[0]};
    if (has_early_look)
        showing = look(build, estimates, false);
    if (showing.ruling == PAIRS_GO_ON && build->is_over) {
        estimate_views(estimates, build->samples, build->count);
        showing = last_look(build, estimates);
    }
    return settle_if_gross(build, showing, &estimates[0]);
}

struct pair_result pair_test(const struct pair_sample *samples, size_t count,
                             const struct pair_rules *rules) {
    const double first_false_alarm = fmin(rules->false_alarm / pow(REPEAT_CHANCE, rules->builds - 1),
                                          fmax(REPEAT_CHANCE, rules->false_alarm));
    struct pair_result result = {.ruling = PAIRS_BUILD_AGAIN};
    for (size_t start = 0, end = 0; start < count && result.ruling == PAIRS_BUILD_AGAIN; start = end) {
        while (end < count && samples[end].build == samples[start].build)
            end++;
        const struct build build = {.samples = samples + start,
                                    .count = end - start,
                                    .rules = rules,
                                    .is_first = start == 0,
                                    .is_over = end < count || end - start >= rules->most_pairs,
                                    .false_alarm = start == 0 ? first_false_alarm : REPEAT_CHANCE};
        const struct showing showing = judge_build(&build);
        result.ruling = showing.ruling;
        result.build = samples[start].build;
        result.estimate = showing.estimate;
        result.slower_builds += showing.ruling == PAIRS_BUILD_AGAIN || showing.ruling == PAIRS_SLOWER;
        if (build.is_first)
            result.first_mean = showing.estimate.mean;
        if (result.ruling == PAIRS_BUILD_AGAIN && result.slower_builds >= rules->builds)
            result.ruling = PAIRS_SLOWER;
    }
    return result;
}
