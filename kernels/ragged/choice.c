#include "ragged/choice.h"

#include <math.h>
#include <string.h>

#include "base/quantile.h"

/* The gate's own default threshold: a smaller gain would not be missed if it went. */
#define LEAST_GAIN 0.03

/* The number of rounds below the true median is binomial. This many of its standard deviations, sqrt(n) / 2,
 * give 99%, which leaves room for several budgets to try their luck. */
#define DEVIATIONS 2.58

struct estimate {
    double median, low, high;
};

static double median_of(struct arena *arena, const double *seconds, size_t rounds) {
    double *sorted = memcpy(ARENA_ARRAY(arena, double, rounds), seconds, rounds * sizeof *seconds);
    sort_numbers(sorted, rounds);
    return quantile_of_sorted(sorted, rounds, 0.5);
}

static struct estimate ratio_of(struct arena *arena, const double *a, const double *b, size_t rounds) {
    double *sorted = ARENA_ARRAY(arena, double, rounds);
    for (size_t i = 0; i < rounds; i++)
        sorted[i] = a[i] / b[i];
    sort_numbers(sorted, rounds);
    double last = (double)rounds - 1;
    size_t outside = (size_t)fmax(0, floor((last - DEVIATIONS * sqrt((double)rounds)) / 2));
    return (struct estimate){quantile_of_sorted(sorted, rounds, 0.5), sorted[outside],
                             sorted[rounds - 1 - outside]};
}

static double percent_saved(double ratio) {
    return 100 * (1 - ratio);
}

static void add_figure(struct arena *arena, const struct timed_rounds *row, struct figure figure) {
    LIST_PUSH(arena, row->figures, figure);
}

/* `ratio` is its combined time over the first candidate's. sort-slowdown is what the budget costs the sort,
 * and joint-slowdown what the all-gather adds to that. A slower sort can raise the overlap and still lose
 * time, so that decides nothing. */
static const char *describe(struct arena *arena, const struct candidate *candidate,
                            const struct candidate *first, struct estimate ratio, size_t rounds) {
    double sort = median_of(arena, candidate->sort.seconds, rounds);
    double gather = median_of(arena, candidate->gather.seconds, rounds);
    double both = median_of(arena, candidate->both.seconds, rounds);
    double by_budget = ratio_of(arena, candidate->sort.seconds, first->sort.seconds, rounds).median;
    double overlap = 100 * (sort + gather - both) / fmin(sort, gather);
    add_figure(arena, &candidate->both, (struct figure){"sort-slowdown", by_budget, "x", "lower"});
    add_figure(arena, &candidate->both, (struct figure){"joint-slowdown", both / sort, "x", "lower"});
    add_figure(arena, &candidate->both, (struct figure){"overlap", overlap, "%", "higher"});
    add_figure(arena, &candidate->both, (struct figure){"gain", percent_saved(ratio.median), "%", "higher"});
    const char *gain = candidate == first ? "-"
                       : budget_same_grants(candidate->budget, first->budget)
                           ? "none: the same units"
                           : arena_printf(arena, "%+.1f%% (%+.1f%% to %+.1f%%)", percent_saved(ratio.median),
                                          percent_saved(ratio.high), percent_saved(ratio.low));
    return arena_printf(arena, "%-24s %9.4g %13.4g %9.4g %12.2fx %13.2fx %7.0f%%  %s",
                        candidate->budget->name, sort * 1e3, gather * 1e3, both * 1e3, by_budget, both / sort,
                        overlap, gain);
}

static const char *describe_memcpy(struct arena *arena, const struct candidate *candidate, size_t rounds) {
    const struct estimate share =
        ratio_of(arena, candidate->memcpy.seconds, candidate->dispatch.seconds, rounds);
    add_figure(arena, &candidate->dispatch, (struct figure){"of-memcpy", 100 * share.median, "%", "higher"});
    return arena_printf(arena,
                        "budget %s: dispatch moves bytes at %.0f%% of memcpy's rate (%.0f%% to %.0f%%)",
                        candidate->budget->name, 100 * share.median, 100 * share.low, 100 * share.high);
}

static const char *verdict_on(struct arena *arena, const struct candidate *best,
                              const struct candidate *first, double ratio, size_t count) {
    if (count == 1)
        return arena_printf(arena, "no choice: %s is the only budget", first->budget->name);
    if (best == first)
        return arena_printf(arena, "no gain: no budget beats %s by %.0f%% and by more than the noise",
                            first->budget->name, 100 * LEAST_GAIN);
    return arena_printf(arena, "best budget: %s, whose combined time is %.1f%% below that of %s",
                        best->budget->name, percent_saved(ratio), first->budget->name);
}

struct choice choose_budget(struct arena *arena, const struct candidate *candidates, size_t count,
                            size_t rounds, struct strings *lines) {
    const struct candidate *first = candidates, *best = first, *end = candidates + count;
    double best_ratio = 1, least_seconds = INFINITY;
    LIST_PUSH(arena, lines, arena_printf(arena, "\nTaking turns, over %zu rounds:", rounds));
    LIST_PUSH(arena, lines,
              arena_printf(arena, "%-24s %9s %13s %9s %13s %14s %8s  %s", "budget", "sort ms",
                           "all-gather ms", "both ms", "sort-slowdown", "joint-slowdown", "overlap", "gain"));
    for (const struct candidate *each = first; each < end; each++) {
        const struct estimate ratio = ratio_of(arena, each->both.seconds, first->both.seconds, rounds);
        LIST_PUSH(arena, lines, describe(arena, each, first, ratio, rounds));
        least_seconds = fmin(least_seconds, median_of(arena, each->both.seconds, rounds));
        if (ratio.high < 1 && ratio.median <= 1 - LEAST_GAIN && ratio.median < best_ratio &&
            !budget_same_grants(each->budget, first->budget)) {
            best = each;
            best_ratio = ratio.median;
        }
    }
    for (const struct candidate *each = first; each < end; each++) {
        if (each->memcpy.seconds)
            LIST_PUSH(arena, lines, describe_memcpy(arena, each, rounds));
        add_figure(arena, &each->both, (struct figure){"best", each == best, "flag", NULL});
    }
    const char *verdict = verdict_on(arena, best, first, best_ratio, count);
    LIST_PUSH(arena, lines, verdict);
    return (struct choice){verdict, least_seconds};
}
