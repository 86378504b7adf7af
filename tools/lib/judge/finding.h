/* What a comparison says of each series, and of the whole. */
#ifndef KERNLAP_JUDGE_FINDING_H
#define KERNLAP_JUDGE_FINDING_H

#include "model/record.h"

/* In the order of a report: the worst first. */
enum finding_kind {
    FOUND_BROKEN,
    FOUND_SLOWER,
    FOUND_STALE,
    FOUND_SUSPECT,
    FOUND_INCONCLUSIVE,
    FOUND_INCOMPARABLE,
    FOUND_REMOVED,
    FOUND_WAIVED,
    FOUND_FASTER,
    FOUND_NEW,
    FOUND_SKIPPED,
    FOUND_SAME,
};

enum { FINDING_KINDS = FOUND_SAME + 1 };

/* Indexed by kind, and ended by NULL. */
extern const char *const finding_names[];

struct finding {
    struct row row;                /* the head's; with no value if the head has none */
    const struct outcome *outcome; /* of the unit that owes it, if there is one */
    enum finding_kind kind;
    const char *reason;
    struct number base;      /* in the row's unit */
    struct number change;    /* head / base - 1 */
    struct number low, high; /* pairs: the 95% interval of `change`; history: the band round `base` */
    int pairs;
    const char *since;          /* the first run of the slowdown */
    const char *before, *after; /* the commits on either side of its start */
    bool already_reported;      /* a slowdown that an earlier run confirmed */
    bool uncompared;            /* it should have been compared and was not, which is no pass */
    bool base_at_fault;         /* and the cause is that the base could not be read or set up */
    bool left;                  /* the baseline gated it, and the head does not have it */
    bool fails;                 /* set by judgement_conclude */
};

enum baseline { AGAINST_PAIRS, AGAINST_FILE, AGAINST_GOLDEN, AGAINST_HISTORY, AGAINST_FLEET };

enum conclusion { GATE_PASS, GATE_INCONCLUSIVE, GATE_FAIL };

struct judgement {
    struct arena *arena;
    enum baseline baseline;
    LIST_OF(struct finding);
    const char *base_commit, *head_commit; /* of a paired run's sides */
    bool has_caveat;                       /* the first note must be read before any verdict */
    struct strings notes;                  /* about the comparison as a whole */
    struct strings review;                 /* ways in which the head has loosened its own gate */

    /* Set by judgement_conclude. */
    size_t counts[FINDING_KINDS];
    enum conclusion conclusion;
};

#define JUDGEMENT_ADD(judgement, list, ...)                                                                  \
    LIST_PUSH((judgement)->arena, &(judgement)->list, arena_printf((judgement)->arena, __VA_ARGS__))

/* Makes the finding `inconclusive` in the way that fails: for lack of a comparison, and not for noise. */
void finding_set_uncompared(struct finding *finding, const char *reason);

/* Makes this the first note, which reports show before anything else. */
void judgement_add_caveat(struct judgement *judgement, const char *note);

/* Sorts the findings, and decides what fails. */
void judgement_conclude(struct judgement *judgement, bool strict);

/* How much worse the head is, as a fraction, whichever way its metric runs. Negative for a gain. */
double finding_loss(const struct finding *finding);

/* "kda shape=B2 on h100", for a person. */
const char *row_label(struct arena *arena, const struct row *row);

#endif
