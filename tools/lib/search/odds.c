#include "search/odds.h"

#include <math.h>

/* A process's noise has heavy tails: those of Student's t with so many degrees of freedom. */
#define TAIL_FREEDOM 4.0

/* Commits that change nothing still differ a little, however quiet the machine. As a share of the slowdown:
 */
#define LEAST_NOISE_SHARE 0.1

/* The chance that a build misleads, however many pairs agree on it. */
#define MISLEADING_BUILD 0.003

/* The chance that a slowdown came in several steps. Its first is then taken to be at least this share. */
#define SPLIT_CHANCE 0.25
#define LEAST_STEP_SHARE (1.0 / 3)

enum { SPLIT_LEVELS = 5 };

static double log_likelihood(const struct search_step *step, const struct range *range, double level) {
    const double noise = fmax(range->noise, LEAST_NOISE_SHARE * range->size);
    double sum = 0;
    EACH (sample, &step->samples) {
        const double distance = (sample_difference(sample, range->by_best) - level) / noise;
        sum -= (TAIL_FREEDOM + 1) / 2 * log1p(distance * distance / TAIL_FREEDOM);
    }
    return sum;
}

/* How well a step's pairs fit each idea of what lies between its two commits. */
struct fits {
    double nothing, whole, part;
};

static struct fits fits_of(const struct search_step *step, const struct range *range) {
    const double of_nothing = log_likelihood(step, range, 0);
    double of_levels[SPLIT_LEVELS], best = of_nothing;
    for (int i = 0; i < SPLIT_LEVELS; i++) {
        const double share = LEAST_STEP_SHARE + (1 - LEAST_STEP_SHARE) * i / (SPLIT_LEVELS - 1);
        of_levels[i] = log_likelihood(step, range, share * range->size);
        best = fmax(best, of_levels[i]);
    }
    struct fits fits = {.nothing = MISLEADING_BUILD + exp(of_nothing - best),
                        .whole = MISLEADING_BUILD + exp(of_levels[SPLIT_LEVELS - 1] - best),
                        .part = MISLEADING_BUILD};
    for (int i = 0; i < SPLIT_LEVELS; i++)
        fits.part += exp(of_levels[i] - best) / SPLIT_LEVELS;
    return fits;
}

double *odds_of_first_step(struct arena *arena, const struct search *search, const struct range *range,
                           bool may_be_split) {
    /* Logarithms of the weights, if the slowdown is one step and if it is several. */
    double *single = ARENA_ARRAY(arena, double, search->chain->count);
    double *split = ARENA_ARRAY(arena, double, search->chain->count);
    EACH (step, &search->suspect->incident.evidence.steps) {
        const size_t base = chain_place(search->chain, step->base),
                     head = chain_place(search->chain, step->head);
        if (base < range->good || head > range->bad || base >= head ||
            (base == range->good && head == range->bad))
            continue;
        const struct fits fits = fits_of(step, range);
        const double nothing = log(fits.nothing), whole = log(fits.whole), part = log(fits.part);
        const double either = log((fits.nothing + fits.part) / 2);
        for (size_t first = range->good + 1; first <= range->bad; first++) {
            const bool is_within = first > base && first <= head;
            single[first] += is_within ? whole : nothing;
            split[first] += is_within ? part : first <= base ? either : nothing;
        }
    }
    double most = -INFINITY, total = 0;
    for (size_t first = range->good + 1; first <= range->bad; first++)
        most = fmax(most, may_be_split ? fmax(single[first], split[first]) : single[first]);
    double *odds = single;
    for (size_t first = range->good + 1; first <= range->bad; first++) {
        odds[first] = (1 - SPLIT_CHANCE) * exp(single[first] - most) +
                      (may_be_split ? SPLIT_CHANCE * exp(split[first] - most) : 0);
        total += odds[first];
    }
    for (size_t first = range->good + 1; first <= range->bad; first++)
        odds[first] /= total;
    return odds;
}
