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
    bool leads;                    /* it is its row's first metric, on either side */
    double iterations[SIDE_COUNT]; /* of all its processes */
    LIST_OF(struct pair_sample);
};

/* A zeroed one is empty. */
struct sample_table {
    struct map by_series; /* by series_in_unit, under the head's names */
    LIST_OF(struct series_pairs *);
    size_t pairs_taken;
};

/* The costs of two neighbouring lines in this unit, to which both must convert. It has no build yet. */
struct pair_sample pair_sample_in(const char *unit, const struct row *base, const struct row *head);

/* Adds the pairs that have come since the last call, which had the same arena. It points into their rows. */
void samples_update(struct arena *arena, struct sample_table *table, const struct pairing *pairing,
                    const struct unit_key *base, const struct unit_key *head);

/* pair_test for the series. */
struct pair_result series_pairs_test(const struct series_pairs *series, const struct pair_rules *rules);

#endif
