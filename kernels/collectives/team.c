#include "collectives/team.h"

#include <math.h>

int team_barrier(const struct team *team, struct error *err) {
    double nothing = 0;
    return team_largest(team, &nothing, err);
}

int team_largest(const struct team *team, double *value, struct error *err) {
    double all[MOST_RANKS];
    if (team->backend->share(all, value, sizeof *value, err))
        return -1;
    for (int rank = 0; rank < team->size; rank++)
        *value = fmax(*value, all[rank]);
    return 0;
}

int team_slowest(const struct team *team, struct lap *lap, struct error *err) {
    struct lap all[MOST_RANKS];
    if (team->backend->share(all, lap, sizeof *lap, err))
        return -1;
    for (int rank = 0; rank < team->size; rank++) {
        lap->seconds = fmax(lap->seconds, all[rank].seconds);
        lap->clock_hz = fmin(lap->clock_hz, all[rank].clock_hz);
        lap->throttled |= all[rank].throttled;
    }
    return 0;
}
