/* Turns the maps that apply to one variant on one platform into its units, and a suite's into its fixture. */
#ifndef KERNLAP_SUITE_LAYERS_H
#define KERNLAP_SUITE_LAYERS_H

#include "base/map.h"
#include "model/plan.h"
#include "suite/expansion.h"

enum { MOST_UNITS = 200000 };

/* From the weakest to the strongest. */
enum layer {
    LAYER_PLATFORM,
    LAYER_SUITE,
    LAYER_SUITE_PLATFORM,
    LAYER_VARIANT,
    LAYER_VARIANT_PLATFORM,
    LAYERS
};

struct layers {
    const struct node *maps[LAYERS]; /* any may be NULL */
    const char *suite, *platform;
};

/* Adds a unit for each point on the axes. `overrides` maps an axis's name to the struct strings that replace
 * its values. */
int layers_add_units(struct expansion *expansion, struct units *units, const struct layers *layers,
                     const struct node *variant, const struct map *overrides, struct error *err);

int layers_make_fixture(struct expansion *expansion, struct fixture *fixture, const struct layers *layers,
                        struct error *err);

#endif
