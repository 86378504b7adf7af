/* What the timed rounds come to. docs/benchmarks/serving.md defines the figures. A percentile is element
 * floor(n p) of the sorted times, so up to 100 requests p99 is the slowest. */
#ifndef KERNLAP_SERVING_FIGURES_H
#define KERNLAP_SERVING_FIGURES_H

#include "load.h"
#include "model/codec.h"

struct figure {
    const char *metric, *unit, *better;
    double value;
    struct numbers samples; /* may be empty */
};

enum { FIGURE_COUNT = 5 };

struct figures {
    struct figure items[FIGURE_COUNT]; /* the first is the one that is gated */
    double tokens_per_request;
    const char *warning; /* that the first round looks cold, or NULL */
};

/* Needs one round or more. */
struct figures figures_of(struct arena *arena, const struct rounds *rounds);

#endif
