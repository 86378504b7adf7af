/* The pairs of one unit, sorted into a list of samples for each series. */
#ifndef KERNLAP_JUDGE_PAIR_SAMPLES_H
#define KERNLAP_JUDGE_PAIR_SAMPLES_H

#include "base/map.h"
#include "judge/pair_test.h"
#include "model/pairing.h"

/* One series, over the pairs in which both sides measured it. */
struct samples {
    const struct row *head, *base; /* of the last such pair */
    bool leads;
    LIST_OF(struct pair_sample);
};

struct sample_table {
    struct map by_series;
    LIST_OF(struct samples *);
};

struct sample_table samples_of(struct arena *arena, const struct pairing *pairing);

#endif
