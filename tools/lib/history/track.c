#include "history/track.h"

bool track_takes(struct arena *arena, const struct series *series, const struct point *point,
                 const struct row *like) {
    struct row row = point_row(series, point);
    return !why_no_cost(&row) && !why_incomparable(arena, &row, like);
}

double track_cost(const struct track *track, double value, const char *unit) {
    return cost_of(value * unit_factor(unit, track->like.unit), track->like.better);
}

struct number track_value(const struct track *track, double cost) {
    return (struct number){cost_to_value(cost, track->like.better), true};
}

struct tolerance track_tolerance(const struct track *track) {
    return tolerance_of(track->threshold, track->threshold, track->like.better);
}

void track_cut_to_window(struct track *track) {
    if (track->count <= HISTORY_WINDOW)
        return;
    track->items += track->count - HISTORY_WINDOW;
    track->count = HISTORY_WINDOW;
    track->is_cut = true;
}

void track_follow(struct arena *arena, struct track *track) {
    track->costs = ARENA_ARRAY(arena, double, track->count);
    for (size_t i = 0; i < track->count; i++)
        track->costs[i] = track_cost(track, track->items[i]->value, track->items[i]->conditions->unit);
    track->trend = trend_follow(arena, track->costs, track->count, track_tolerance(track));
}

size_t track_count_before(const struct track *track, int64_t date) {
    size_t count = 0;
    while (count < track->count && track->items[count]->run->date < date)
        count++;
    return count;
}
