/* The pairs of one unit, sorted into a list of samples for each series. */
#ifndef KERNLAP_JUDGE_PAIR_SAMPLES_H
#define KERNLAP_JUDGE_PAIR_SAMPLES_H

#include "base/map.h"
#include "judge/pair_test.h"
#include "model/pairing.h"

struct line_pair {
    const struct row *base, *head;
};

/* One series, over the pairs in which both sides measured it. */
struct series_pairs {
    struct {
        LIST_OF(struct line_pair);
    } lines;
    bool leads; /* it is its row's first metric, on either side */
    LIST_OF(struct pair_sample);
};

struct sample_table {
    struct map by_series;
    LIST_OF(struct series_pairs *);
};

struct sample_table samples_of(struct arena *arena, const struct pairing *pairing);

#endif
