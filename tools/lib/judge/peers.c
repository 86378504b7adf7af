#include "judge/peers.h"

#include <math.h>

#include "base/quantile.h"
#include "judge/cost.h"

#define MEDIAN_DISTANCE_TO_DEVIATION 1.4826

/* Two groups are apart if their medians differ by this many times the spread within them; the two halves of
 * one normal group come to 2.3. Each must hold this share of the nodes, or a few lucky ones would condemn the
 * rest. */
#define SPLIT_DEVIATIONS 4.2
#define LEAST_GROUP_SHARE (1.0 / 3)

/* A majority's device, if there is a majority, by Boyer and Moore's vote. Nodes that have lost their GPUs get
 * no vote, however many they are. */
static const struct row *commonest(const struct record *run, const struct peers *peers) {
    const struct row *leader = peers->items[0];
    bool all_on_cpu = true;
    size_t lead = 0;
    EACH (line, peers)
        all_on_cpu = all_on_cpu && record_device_is_cpu(run, (*line)->device);
    EACH (line, peers) {
        if (!all_on_cpu && record_device_is_cpu(run, (*line)->device))
            continue;
        leader = lead ? leader : *line;
        lead = text_equal((*line)->device, leader->device) ? lead + 1 : lead - 1;
    }
    return leader;
}

static double deviation_of(const double *sorted, size_t count) {
    return MEDIAN_DISTANCE_TO_DEVIATION *
           median_distance(sorted, count, quantile_of_sorted(sorted, count, 0.5));
}

/* The number of values below the cut that parts them best into two large groups, or 0. */
static size_t best_cut(const double *sorted, size_t count) {
    const size_t least = (size_t)fmax(2, ceil(LEAST_GROUP_SHARE * (double)count));
    double total = 0, below = 0, best = 0;
    size_t cut = 0;
    for (size_t i = 0; i < count; i++)
        total += sorted[i];
    for (size_t i = 1; i + least <= count; i++) {
        below += sorted[i - 1];
        double distance = (total - below) / (double)(count - i) - below / (double)i;
        double separation = distance * distance * (double)(i * (count - i));
        if (i >= least && separation > best) {
            best = separation;
            cut = i;
        }
    }
    return cut;
}

/* When half of the nodes are slow, the median and the spread of all of them describe no node at all. */
static void find_split(struct peers *peers) {
    const double *values = peers->sorted;
    const size_t count = peers->sorted_count, cut = best_cut(values, count);
    if (!cut || values[0] <= 0)
        return;
    const double low = quantile_of_sorted(values, cut, 0.5);
    const double high = quantile_of_sorted(values + cut, count - cut, 0.5);
    const double spread = (deviation_of(values, cut) + deviation_of(values + cut, count - cut)) / 2;
    if (high - low <= SPLIT_DEVIATIONS * spread)
        return;
    peers->fast_median = (struct number){peers->typical.better == BETTER_HIGHER ? high : low, true};
    peers->split_size = (high - low) / peers->fast_median.value;
    peers->split_at = (values[cut - 1] + values[cut]) / 2;
}

bool is_in_slow_group(const struct peers *peers, const struct row *line) {
    bool above = in_typical_unit(peers, line) > peers->split_at;
    return above != (peers->typical.better == BETTER_HIGHER);
}

bool is_peer(struct arena *arena, const struct peers *peers, const struct row *line) {
    return !why_incomparable(arena, &peers->typical, line);
}

double in_typical_unit(const struct peers *peers, const struct row *line) {
    return line->value.value * unit_factor(line->unit, peers->typical.unit);
}

void summarise_peers(struct arena *arena, const struct record *run, struct peers *peers) {
    peers->typical = *commonest(run, peers);
    peers->typical.node = NULL;
    peers->sorted = ARENA_ARRAY(arena, double, peers->count);
    EACH (line, peers)
        if (is_peer(arena, peers, *line))
            peers->sorted[peers->sorted_count++] = in_typical_unit(peers, *line);
    peers->typical.value.known = false;
    row_summarise(&peers->typical, peers->sorted, peers->sorted_count);
    /* Not from the quartiles, which a quarter of the nodes could stretch by falling sick together. */
    peers->deviation = deviation_of(peers->sorted, peers->sorted_count);
    find_split(peers);
}

struct number median_of_others(const struct peers *peers, double own) {
    size_t others = peers->sorted_count - 1;
    if (!others)
        return (struct number){0};
    const double *low = &peers->sorted[(others - 1) / 2], *high = &peers->sorted[others / 2];
    return (struct number){(low[own <= *low] + high[own <= *high]) / 2, true};
}
