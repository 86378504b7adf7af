#include "judge/peers.h"

#include "base/quantile.h"
#include "judge/cost.h"

#define MEDIAN_DISTANCE_TO_DEVIATION 1.4826

/* A majority's device, if there is a majority, by Boyer and Moore's vote. */
static const struct row *commonest(const struct peers *peers) {
    const struct row *leader = peers->items[0];
    size_t lead = 0;
    EACH (line, peers) {
        leader = lead ? leader : *line;
        lead = text_equal((*line)->device, leader->device) ? lead + 1 : lead - 1;
    }
    return leader;
}

bool is_peer(struct arena *arena, const struct peers *peers, const struct row *line) {
    return !why_incomparable(arena, &peers->typical, line);
}

double in_typical_unit(const struct peers *peers, const struct row *line) {
    return line->value.value * unit_factor(line->unit, peers->typical.unit);
}

void summarise_peers(struct arena *arena, struct peers *peers) {
    peers->typical = *commonest(peers);
    peers->typical.node = NULL;
    peers->sorted = ARENA_ARRAY(arena, double, peers->count);
    EACH (line, peers)
        if (is_peer(arena, peers, *line))
            peers->sorted[peers->sorted_count++] = in_typical_unit(peers, *line);
    peers->typical.value.known = false;
    row_summarise(&peers->typical, peers->sorted, peers->sorted_count);
    /* Not from the quartiles, which a quarter of the nodes could stretch by falling sick together. */
    peers->deviation = MEDIAN_DISTANCE_TO_DEVIATION *
                       median_distance(peers->sorted, peers->sorted_count, peers->typical.value.value);
}

struct number median_of_others(const struct peers *peers, double own) {
    size_t others = peers->sorted_count - 1;
    if (!others)
        return (struct number){0};
    const double *low = &peers->sorted[(others - 1) / 2], *high = &peers->sorted[others / 2];
    return (struct number){(low[own <= *low] + high[own <= *high]) / 2, true};
}
