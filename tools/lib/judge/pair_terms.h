/* On what terms a unit of a paired run is compared, and what it needs next. The runner steers by this, and
 * the judge replays it. */
#ifndef KERNLAP_JUDGE_PAIR_TERMS_H
#define KERNLAP_JUDGE_PAIR_TERMS_H

#include "judge/pair_samples.h"
#include "judge/policy.h"

/* What all the units of a paired plan share. */
struct paired_gate {
    const struct plan *plan;
    struct policy policy;
    size_t unit_count;
};

/* `asked` is what a command line adds to the plan. The runner has none, and gives a zeroed one. */
const struct paired_gate *paired_gate_of(struct arena *arena, const struct plan *plan,
                                         const struct policy *asked);

struct terms {
    const struct paired_gate *gate;
    const struct unit *head;
    const struct unit *base; /* what the base runs; NULL if nothing of it can be compared */
    const struct unit *old;  /* the base's unit of this id, even so */
};

struct terms paired_terms(const struct paired_gate *gate, const struct unit *unit);

/* The pairs of each build that the plan has set time aside for. More come only from time to spare. */
size_t terms_planned_pairs(const struct terms *terms);

/* The run's false alarms are shared among its units, and each unit's among its gated series. The runner
 * cannot know how many series the other shards have. */
double terms_false_alarm(const struct terms *terms, const struct sample_table *table);

/* The rules for one of the unit's series, where `false_alarm` is the above. */
struct pair_rules terms_rules(const struct terms *terms, const struct series_pairs *series,
                              double false_alarm);

/* One failure may be chance, so this takes two in a row. But a hang is too dear to sit through twice. */
bool pairing_base_is_broken(const struct pairing *pairing);

/* The number of the build in which the unit needs its next pair, or 0 if it needs none. `table` must have all
 * of the pairing. Without `has_spare_time`, a build gets no more than its planned pairs. */
int terms_next_build(const struct terms *terms, const struct pairing *pairing,
                     const struct sample_table *table, bool has_spare_time);

#endif
