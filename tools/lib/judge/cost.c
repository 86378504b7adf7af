#include "judge/cost.h"

#include <math.h>

/* So that a change of exactly the threshold, which rounding may put a hair beyond, is within it. */
#define ROUNDING 1e-9
#define ALMOST_ZERO 1e-150
#define LARGEST_RATIO 1e50

struct tolerance tolerance_of(double worse, double better, enum direction direction) {
    bool rate = direction == BETTER_HIGHER;
    double up = log1p(rate ? better : worse) + ROUNDING;
    double down = -log(fmax(1 - (rate ? worse : better), 0)) + ROUNDING;
    return rate ? (struct tolerance){down, up} : (struct tolerance){up, down};
}

double cost_of(double value, enum direction direction) {
    return (direction == BETTER_HIGHER ? -1 : 1) * log(fmax(value, ALMOST_ZERO));
}

double cost_to_value(double cost, enum direction direction) {
    double value = exp(direction == BETTER_HIGHER ? -cost : cost);
    return value > 2 * ALMOST_ZERO ? value : 0;
}

struct number cost_to_change(double difference, enum direction direction) {
    double change = expm1(direction == BETTER_HIGHER ? -difference : difference);
    return (struct number){change < LARGEST_RATIO ? round(change * 1e9) / 1e9 + 0.0 : 0,
                           change < LARGEST_RATIO};
}

const char *why_no_cost(const struct row *row) {
    if (row->value.value < 0)
        return "a negative value has no ratio; report its size, with the opposite \"better\"";
    if (row->value.value == 0 && row->unit && unit_seconds(row->unit) > 0)
        return "a time of zero is no measurement";
    return NULL;
}

static const char *or_none(const char *text) {
    return text && *text ? text : "none";
}

const char *why_incomparable(struct arena *arena, const struct row *base, const struct row *head) {
    if (!text_equal(base->revision, head->revision))
        return arena_printf(arena, "the revision changed from %s to %s", or_none(base->revision),
                            or_none(head->revision));
    if (base->device && head->device && !text_equal(base->device, head->device))
        return arena_printf(arena, "the device changed from %s to %s", base->device, head->device);
    if (unit_factor(base->unit, head->unit) == 0)
        return arena_printf(arena, "the unit changed from %s to %s", or_none(base->unit),
                            or_none(head->unit));
    if (base->better && head->better && base->better != head->better)
        return arena_printf(arena, "\"better\" changed to %s", direction_names[head->better]);
    return NULL;
}
