#include "search/locate.h"

#include <math.h>

/* A commit is tested against its parent once it is this likely. Noise alone passes that test with this
 * chance.
 */
#define LIKELY_ENOUGH 0.7
#define FALSE_CULPRIT_CHANCE 0.005

/* A build costs far more than a pair, so a commit gets pairs until it is this sure to be good or bad. */
#define PROBE_CERTAINTY 0.8

/* A commit that is this sure to be good or bad is not worth building, and is no longer in question. */
#define SETTLED 0.99

enum {
    MOST_PAIRS_OF_A_PROBE = 10,
    MOST_PROBE_PAIRS = 200,
    REFUTED_TO_DISTRUST = 2, /* then the probes' incremental builds are taken to be stale */
    MOST_REFUTED = 4,        /* then the slowdown is taken to be spread over many commits */
};

struct candidate {
    struct gap gap;
    double chance;
    bool is_refuted;
};

struct candidates {
    LIST_OF(struct candidate);
    size_t refuted;
};

/* The least cost that a commit must add to be a culprit, of a slowdown of this size. */
static double least_culprit_cost(const struct search *search, double size) {
    const struct suspect *suspect = search->suspect;
    const double threshold = tolerance_of(suspect->threshold, 0, suspect->incident.series.better).worse;
    /* A slowdown that is just over the threshold would lose its culprit to noise half of the time. */
    return fmin(threshold, size / 2);
}

struct need need_of_test(const struct search *search, struct gap ends, const struct pair_result *result) {
    if (result->ruling != PAIRS_GO_ON && result->ruling != PAIRS_BUILD_AGAIN)
        return (struct need){0};
    return (struct need){.base = search->chain->items[ends.parent],
                         .head = search->chain->items[ends.last],
                         .is_test = true,
                         .needs_clean = true,
                         .needs_new_build = result->ruling == PAIRS_BUILD_AGAIN};
}

static struct candidates candidates_in(struct arena *arena, const struct search *search,
                                       const struct range *range) {
    struct candidates candidates = {0};
    for (size_t parent = range->good, last = parent + 1; last <= range->bad; last++)
        if (!why_unfit(search, search->chain->items[last])) {
            LIST_PUSH(arena, &candidates, (struct candidate){.gap = {parent, last}});
            parent = last;
        }
    return candidates;
}

static struct location test_of(const struct search *search, const struct range *range, struct gap gap) {
    const struct search_step *step =
        step_find(search, search->chain->items[gap.parent], search->chain->items[gap.last], true);
    const struct pair_result result =
        step_test(search, step, least_culprit_cost(search, range->size), FALSE_CULPRIT_CHANCE);
    return (struct location){need_of_test(search, gap, &result), result.ruling == PAIRS_SLOWER, gap, result};
}

/* Returns true, and sets `location`, if a test that has begun has found the culprit or still promises to. */
static bool follow_tests(const struct search *search, const struct range *range,
                         struct candidates *candidates, struct location *location) {
    bool is_promising = false;
    EACH (candidate, candidates) {
        const struct gap gap = candidate->gap;
        const struct search_step *step =
            step_find(search, search->chain->items[gap.parent], search->chain->items[gap.last], true);
        if (!step)
            continue;
        const struct location test = test_of(search, range, gap);
        if (test.is_found) {
            *location = test;
            return true;
        }
        candidate->is_refuted = !test.need.base;
        candidates->refuted += candidate->is_refuted;
        if (test.need.base &&
            step_level(step, range->by_best).mean > least_culprit_cost(search, range->size)) {
            *location = test;
            is_promising = true;
        }
    }
    return is_promising;
}

static bool is_refuting(const struct search *search, const struct candidates *candidates,
                        const struct search_step *step) {
    EACH (candidate, candidates)
        if (candidate->is_refuted && step->is_test &&
            text_equal(step->base, search->chain->items[candidate->gap.parent]) &&
            text_equal(step->head, search->chain->items[candidate->gap.last]))
            return true;
    return false;
}

/* A build that overlooks a changed header measures the commit that was built before it, and leads the search
 * to innocent commits. So this drops the probes that were made before the search lost its trust in them. */
static void forget_stale_probes(const struct search *search, const struct range *range,
                                const struct candidates *candidates) {
    struct evidence *evidence = &search->suspect->incident.evidence;
    size_t kept = 0, refuted = 0;
    EACH (step, &evidence->steps) {
        refuted += is_refuting(search, candidates, step);
        if (step->is_test || refuted >= REFUTED_TO_DISTRUST ||
            !text_equal(step->base, search->chain->items[range->good]))
            evidence->steps.items[kept++] = *step;
    }
    evidence->steps.count = kept;
}

/* Returns the likeliest, or NULL if all have been refuted. */
static const struct candidate *weigh(struct arena *arena, const struct search *search,
                                     const struct range *range, struct candidates *candidates) {
    /* A first step that failed its test was too small to matter, so from then on only the whole is sought. */
    const double *odds = odds_of_first_step(arena, search, range, !candidates->refuted);
    const struct candidate *likeliest = NULL;
    double total = 0;
    EACH (candidate, candidates) {
        if (candidate->is_refuted)
            continue;
        for (size_t place = candidate->gap.parent + 1; place <= candidate->gap.last; place++)
            candidate->chance += odds[place];
        total += candidate->chance;
        likeliest = !likeliest || candidate->chance > likeliest->chance ? candidate : likeliest;
    }
    EACH (candidate, candidates)
        candidate->chance /= total > 0 ? total : 1;
    return likeliest;
}

static struct gap still_in_question(const struct range *range, const struct candidates *candidates) {
    struct gap left = {range->good, range->bad};
    double chance_bad = 0;
    EACH (candidate, candidates) {
        chance_bad += candidate->chance;
        if (chance_bad < 1 - SETTLED && candidate->gap.last < range->bad)
            left.parent = candidate->gap.last;
        if (chance_bad > SETTLED)
            return (struct gap){left.parent, candidate->gap.last};
    }
    return left;
}

/* The commit that best halves the odds, or the one that is built if that is still in doubt. Returns NULL if
 * no commit would tell more. */
static const char *next_probe(const struct search *search, const struct range *range,
                              const struct candidates *candidates) {
    const struct evidence *evidence = &search->suspect->incident.evidence;
    const struct search_step *latest =
        evidence->steps.count ? &evidence->steps.items[evidence->steps.count - 1] : NULL;
    const char *best = NULL;
    double chance_bad = 0, best_distance = SETTLED - 0.5;
    size_t pairs = 0;
    EACH (step, &evidence->steps)
        pairs += step->is_test ? 0 : step->samples.count;
    EACH (candidate, candidates) {
        const char *commit = search->chain->items[candidate->gap.last];
        chance_bad += candidate->chance;
        const double distance = fabs(chance_bad - 0.5);
        if (candidate->gap.last == range->bad || distance > SETTLED - 0.5 || pairs >= MOST_PROBE_PAIRS)
            continue;
        const struct search_step *step = step_find(search, search->chain->items[range->good], commit, false);
        if (step && step->samples.count >= MOST_PAIRS_OF_A_PROBE)
            continue;
        if (step && step == latest && distance < PROBE_CERTAINTY - 0.5)
            return commit;
        if (distance < best_distance)
            best = commit, best_distance = distance;
    }
    return best;
}

static struct location locate_in(struct arena *arena, const struct search *search,
                                 const struct range *range) {
    struct candidates candidates = candidates_in(arena, search, range);
    struct location location = {0};
    const bool is_testing = follow_tests(search, range, &candidates, &location);
    if (location.is_found)
        return location;
    const bool distrusts_builds = candidates.refuted >= REFUTED_TO_DISTRUST;
    if (distrusts_builds)
        forget_stale_probes(search, range, &candidates);
    const struct candidate *likeliest = weigh(arena, search, range, &candidates);
    if (!is_testing && (!likeliest || candidates.refuted >= MOST_REFUTED))
        return (struct location){.gap = {range->good, range->bad}};
    if (!is_testing) {
        const char *probe = likeliest->chance < LIKELY_ENOUGH ? next_probe(search, range, &candidates) : NULL;
        location = probe ? (struct location){.need = {.base = search->chain->items[range->good],
                                                      .head = probe,
                                                      .needs_clean = distrusts_builds}}
                         : test_of(search, range, likeliest->gap);
    }
    location.gap = still_in_question(range, &candidates);
    return location;
}

struct location locate(const struct search *search, const struct range *range) {
    struct arena scratch = {0};
    const struct location location = locate_in(&scratch, search, range);
    arena_free(&scratch);
    return location;
}
