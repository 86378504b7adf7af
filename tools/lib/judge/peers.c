#include "judge/peers.h"

#include "base/quantile.h"
#include "judge/cost.h"

#define MEDIAN_DISTANCE_TO_DEVIATION 1.4826

/* Two groups are apart if the gap between them is this many times the spread within them. The better one must
 * hold this share of the nodes, or a few lucky ones would condemn the rest. */
#define SPLIT_DEVIATIONS 4.0
#define LEAST_FAST_SHARE (1.0 / 3)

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

/* When half of the nodes are slow, the median and the spread of all of them describe no node at all. */
static void find_split(struct peers *peers) {
    const double *values = peers->sorted;
    const size_t count = peers->sorted_count;
    const bool rate = peers->typical.better == BETTER_HIGHER;
    size_t cut = 0;
    for (size_t i = 1; i < count; i++) {
        size_t fast_count = rate ? count - i : i;
        bool usable = fast_count >= 2 && (double)fast_count >= LEAST_FAST_SHARE * (double)count &&
                      3 * (count - fast_count) >= count;
        if (usable && (!cut || values[i] - values[i - 1] > values[cut] - values[cut - 1]))
            cut = i;
    }
    if (!cut || values[0] <= 0)
        return;
    const double *fast = rate ? values + cut : values;
    const size_t fast_count = rate ? count - cut : cut;
    const double gap = values[cut] - values[cut - 1];
    if (gap <= SPLIT_DEVIATIONS * deviation_of(fast, fast_count))
        return;
    peers->fast_median = (struct number){quantile_of_sorted(fast, fast_count, 0.5), true};
    peers->split_size = gap / (rate ? values[cut] : values[cut - 1]);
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
