#include "search/search.h"

#include <math.h>
#include <stdint.h>

#include "search/locate.h"

/* The chance that noise alone confirms a suspect. A night has several nominees, and few are real. */
#define FALSE_RISE_CHANCE 0.005
#define FALSE_NOMINEE_CHANCE 0.001

/* A nominee is dropped once its pairs are under these shares of the threshold: after one, and after more. If
 * that was a mistake, history nominates it again. */
#define CLEARING_SHARE_OF_ONE (1.0 / 3)
#define CLEARING_SHARE (2.0 / 3)

/* A second culprit is looked for if the first leaves this share of the threshold unexplained. */
#define UNEXPLAINED_SHARE 0.7

enum { MOST_CULPRITS = 8, PAIRS_TO_SHARE = 2 };

struct chain chain_of(struct arena *arena, struct strings commits) {
    struct chain chain = {commits.items, commits.count, commits.count, {.arena = arena}, NULL};
    EACH (commit, &chain)
        map_add(&chain.places, *commit, commit);
    return chain;
}

size_t chain_place(const struct chain *chain, const char *commit) {
    const char **item = map_get(&chain->places, commit);
    return item ? (size_t)(item - chain->items) : SIZE_MAX;
}

static double threshold_cost(const struct suspect *suspect) {
    return tolerance_of(suspect->threshold, 0, suspect->incident.series.better).worse;
}

static bool is_cleared(const struct search *search, const struct search_step *step) {
    if (search->suspect->suspicion != SUSPICION_NOMINEE || !step || !step->samples.count)
        return false;
    const double share = step->samples.count == 1 ? CLEARING_SHARE_OF_ONE : CLEARING_SHARE;
    return step_level(step, false).mean < share * threshold_cost(search->suspect);
}

/* Pairs that are too noisy for the threshold may still show that the code did not do what history saw. */
static bool rules_out_the_rise(const struct search *search, const struct search_step *step) {
    const struct suspect *suspect = search->suspect;
    if (suspect->suspicion != SUSPICION_RISE || !step ||
        step_level(step, false).mean > threshold_cost(suspect))
        return false;
    return step_test(search, step, suspected_cost(&suspect->incident) / 2, FALSE_RISE_CHANCE).ruling ==
           PAIRS_SAME;
}

static void note_level_today(const struct search *search, const struct search_step *step) {
    struct incident *incident = &search->suspect->incident;
    double sum = 0;
    EACH (sample, &step->samples)
        sum += sample->value.base;
    const double mean = sum / (double)step->samples.count;
    incident->evidence.good_today = (struct number){
        incident->kind == INCIDENT_BROKEN ? mean : cost_to_value(mean, incident->series.better), true};
}

/* Sets the ruling, or returns what that needs. */
static struct need confirm(const struct search *search) {
    const struct suspect *suspect = search->suspect;
    struct evidence *evidence = &search->suspect->incident.evidence;
    const struct commit_range *range = &evidence->range;
    const char *unfit = why_unfit(search, range->good) ? range->good : range->bad;
    if (why_unfit(search, unfit)) {
        evidence->reason = arena_printf(search->arena, "commit %.10s could not be measured: %s", unfit,
                                        why_unfit(search, unfit));
        return (struct need){0};
    }
    struct search_step *step = step_find(search, range->good, range->bad, true);
    const bool is_nominee = suspect->suspicion == SUSPICION_NOMINEE;
    const struct pair_result result = step_test(search, step, threshold_cost(suspect),
                                                is_nominee ? FALSE_NOMINEE_CHANCE : FALSE_RISE_CHANCE);
    evidence->paired = step_change(search, &result.estimate);
    if (step && step->samples.count)
        note_level_today(search, step);

    if (result.ruling == PAIRS_SLOWER)
        evidence->ruling = RULING_CONFIRMED;
    else if (result.ruling == PAIRS_SAME || rules_out_the_rise(search, step))
        evidence->ruling = RULING_ACQUITTED;
    else if (is_cleared(search, step))
        evidence->ruling = RULING_CLEARED;
    else if (result.ruling == PAIRS_INCONCLUSIVE)
        evidence->reason =
            arena_printf(search->arena, "%d pairs were too noisy to decide", result.estimate.count);
    if (evidence->ruling || evidence->reason)
        return (struct need){0};
    struct need need = need_of_test(search, (struct gap){0, search->chain->count - 1}, &result);
    need.is_confirming = true;
    need.needs_clean = !starts_on_old_builds(suspect) || need.needs_new_build;
    return need;
}

static struct range range_of(const struct search *search, struct gap ends) {
    const struct search_step *step =
        step_find(search, search->chain->items[ends.parent], search->chain->items[ends.last], true);
    if (!step)
        return (struct range){ends.parent, ends.last, 0, 0, false};
    const struct step_level of_values = step_level(step, false), of_best = step_level(step, true);
    /* The best iterations are steadier, but a slowdown may spare them. */
    const bool by_best = of_best.mean * of_values.noise > of_values.mean * of_best.noise && of_best.mean > 0;
    const struct step_level level = by_best ? of_best : of_values;
    return (struct range){ends.parent, ends.last, level.mean, level.noise, by_best};
}

/* A culprit that was known keeps what has been found out about it since. */
static void add_culprit(const struct search *search, const struct location *location) {
    struct culprits *culprits = &search->suspect->incident.evidence.culprits;
    const char *const *commits = search->chain->items;
    EACH (known, culprits)
        if (text_equal(culprit_commit(known), commits[location->gap.last]))
            return;
    struct culprit culprit = {.parent = commits[location->gap.parent],
                              .paired = step_change(search, &location->test.estimate)};
    for (size_t place = location->gap.parent + 1; place <= location->gap.last; place++)
        LIST_PUSH(search->arena, &culprit.commits, commits[place]);
    LIST_PUSH(search->arena, culprits, culprit);
}

/* Returns true if the range is slower. Otherwise `need` is what it takes to know, or has no base. */
static bool is_slower(const struct search *search, struct gap ends, struct need *need) {
    const char *base = search->chain->items[ends.parent], *head = search->chain->items[ends.last];
    if (ends.parent == ends.last || why_unfit(search, base) || why_unfit(search, head))
        return false;
    const struct pair_result result = step_test(search, step_find(search, base, head, true),
                                                threshold_cost(search->suspect), FALSE_RISE_CHANCE);
    *need = need_of_test(search, ends, &result);
    return result.ruling == PAIRS_SLOWER;
}

/* After each culprit, the commits on either side of it are tested for whatever is left of the slowdown. */
static struct need bisect(const struct search *search) {
    struct evidence *evidence = &search->suspect->incident.evidence;
    const char *const *commits = search->chain->items;
    struct gap ranges[2 * MOST_CULPRITS + 1] = {{0, search->chain->count - 1}};
    size_t count = 1;
    double unexplained = range_of(search, ranges[0]).size;
    for (size_t i = 0; i < count && count + 2 <= COUNT_OF(ranges); i++) {
        struct location location = {.gap = ranges[i]};
        if (i && unexplained < UNEXPLAINED_SHARE * threshold_cost(search->suspect))
            break;
        const struct range range = range_of(search, ranges[i]);
        if (!i || is_slower(search, ranges[i], &location.need))
            location = locate(search, &range);
        if (location.need.base) {
            evidence->left = (struct commit_range){commits[location.gap.parent], commits[location.gap.last]};
            return location.need;
        }
        if (!location.is_found)
            continue;
        add_culprit(search, &location);
        unexplained -= range_of(search, location.gap).size;
        ranges[count++] = (struct gap){location.gap.last, range.bad};
        ranges[count++] = (struct gap){range.good, location.gap.parent};
    }
    if (!evidence->culprits.count)
        evidence->reason = "no one commit is slower than its parent by enough, so several may share it";
    return (struct need){0};
}

static struct need seek_culprits(const struct search *search) {
    struct evidence *evidence = &search->suspect->incident.evidence;
    const struct commit_range *range = &evidence->range;
    const char *unfit = why_unfit(search, range->good) ? range->good : range->bad;
    if (search->chain->why_short)
        evidence->reason = search->chain->why_short;
    else if (why_unfit(search, unfit))
        evidence->reason = arena_printf(search->arena, "commit %.10s could not be measured again: %s", unfit,
                                        why_unfit(search, unfit));
    else if (range_of(search, (struct gap){0, search->chain->count - 1}).size <= 0)
        evidence->reason = "too few of its pairs were slower to search by";
    return evidence->reason ? (struct need){0} : bisect(search);
}

struct need search_advance(struct search *search) {
    struct evidence *evidence = &search->suspect->incident.evidence;
    struct need need = {0};
    evidence->reason = NULL;
    evidence->left = (struct commit_range){0};
    if (!evidence->ruling && text_equal(evidence->range.good, evidence->range.bad))
        evidence->ruling = RULING_ACQUITTED;
    if (!evidence->ruling)
        need = confirm(search);
    if (evidence->ruling == RULING_CONFIRMED && search->bisects)
        need = seek_culprits(search);
    evidence->unfinished = need.base != NULL;
    return need;
}

bool search_can_share(const struct search *search, const struct need *other) {
    const struct evidence *evidence = &search->suspect->incident.evidence;
    if (!other->is_test || other->is_confirming || !evidence->left.good)
        return false;
    const size_t base = chain_place(search->chain, other->base),
                 head = chain_place(search->chain, other->head);
    if (base < chain_place(search->chain, evidence->left.good) || base >= head ||
        head > chain_place(search->chain, evidence->left.bad) || why_unfit(search, other->base) ||
        why_unfit(search, other->head))
        return false;
    /* If those pairs look slower, the search asks for the rest of the test itself. */
    const struct search_step *step = step_find(search, other->base, other->head, true);
    return !step || step->samples.count < PAIRS_TO_SHARE;
}

void search_add_pair(struct search *search, const struct need *need, struct pair_sample sample) {
    struct evidence *evidence = &search->suspect->incident.evidence;
    if (!step_find(search, need->base, need->head, need->is_test))
        LIST_PUSH(search->arena, &evidence->steps,
                  (struct search_step){.base = need->base, .head = need->head, .is_test = need->is_test});
    struct search_step *step = step_find(search, need->base, need->head, need->is_test);
    const size_t count = step->samples.count;
    sample.build = count ? step->samples.items[count - 1].build + need->needs_new_build : 1;
    LIST_PUSH(search->arena, &step->samples, sample);
    const struct pair_estimate of_all = {step_level(step, false).mean, INFINITY, (int)count + 1, 0, false};
    step->result = step_change(search, &of_all);
}

void search_add_unfit(struct search *search, const char *commit, const char *reason) {
    if (!why_unfit(search, commit))
        LIST_PUSH(search->arena, &search->suspect->incident.evidence.unfit,
                  (struct unfit_commit){commit, reason});
}
