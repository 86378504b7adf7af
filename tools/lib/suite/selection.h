/* The part of the suites that a command line asks for. */
#ifndef KERNLAP_SUITE_SELECTION_H
#define KERNLAP_SUITE_SELECTION_H

#include "base/map.h"
#include "model/plan.h"

/* An empty list selects everything. */
struct selection {
    struct strings platforms, variants, tags;
    struct strings axes; /* each "NAME=A,B" */
    bool lenient;        /* a name may select nothing */
};

/* The rows of the option table of each tool that takes suites. `at` is the offset of its selection. */
/* clang-format off */
#define SELECTION_OPTIONS(at) \
    {"platform", "A,B", OPTION_NAMES, (at) + offsetof(struct selection, platforms), "only these platforms"}, \
    {"variants", "A,B", OPTION_NAMES, (at) + offsetof(struct selection, variants), "only these variants"}, \
    {"tags", "A,B", OPTION_NAMES, (at) + offsetof(struct selection, tags), \
     "only the units that have one of these tags"}, \
    {"axis", "NAME=A,B", OPTION_REPEATED, (at) + offsetof(struct selection, axes), \
     "replace an axis's values; may be repeated"}
/* clang-format on */

/* Maps each overridden axis's name to a struct strings. */
int selection_axis_overrides(struct arena *arena, struct map *overrides, const struct selection *selection,
                             struct error *err);

/* Keeps the selected units. A name that selects nothing is an error, as it is most likely a typo. */
int selection_apply(struct arena *arena, struct units *units, const struct selection *selection,
                    struct error *err);

#endif
