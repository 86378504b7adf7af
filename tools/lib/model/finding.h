/* What a comparison says of each series, and of the whole. */
#ifndef KERNLAP_MODEL_FINDING_H
#define KERNLAP_MODEL_FINDING_H

#include "model/evidence.h"
#include "model/record.h"

/* In the order of a report: the worst first. */
enum verdict {
    VERDICT_BROKEN,
    VERDICT_SLOWER,
    VERDICT_BEHIND,
    VERDICT_STALE,
    VERDICT_SUSPECT,
    VERDICT_SHIFTED,
    VERDICT_INCONCLUSIVE,
    VERDICT_INCOMPARABLE,
    VERDICT_REMOVED,
    VERDICT_WAIVED,
    VERDICT_FASTER,
    VERDICT_NEW,
    VERDICT_SKIPPED,
    VERDICT_SAME,
};

enum { VERDICT_COUNT = VERDICT_SAME + 1 };

/* Indexed by kind, and ended by NULL. */
extern const char *const verdict_names[];

struct finding {
    struct row row;                /* the head's; with no value if the head has none */
    const struct outcome *outcome; /* of the unit that owes it, if there is one */
    const char *variant, *unit_id; /* the same, for readers of the report; set by judgement_conclude */
    enum verdict verdict;
    const char *reason;
    struct number base;      /* in the row's unit */
    struct number change;    /* head / base - 1 */
    struct number low, high; /* pairs: the 95% interval of `change`; history: the band round `base` */
    int pairs;
    const char *since;          /* the first run of the slowdown */
    const char *before, *after; /* the commits on either side of its start */
    const char *incident;       /* the slowdown's id in the ledger */
    struct number lasting_loss; /* what a waiver for this one slowdown must cover */
    struct number total_loss;   /* and what any other must: all of the series' slowdowns together */
    bool already_reported;      /* a slowdown that another run has failed for */
    bool waiver_lapsed;         /* it has passed its waiver's size or date */
    bool uncompared;            /* it should have been compared and was not, which is no pass */
    bool base_at_fault;         /* and the cause is that the base could not be read or set up */
    bool left;                  /* the baseline gated it, and the head does not have it */
    bool fails;                 /* set by judgement_conclude */

    /* From pairs of older commits. */
    bool confirmed;
    struct culprits culprits;
    struct commit_range unsearched; /* where a search that ran out of time has left the culprit */
};

enum baseline { AGAINST_PAIRS, AGAINST_FILE, AGAINST_GOLDEN, AGAINST_HISTORY, AGAINST_FLEET };

enum conclusion { GATE_PASS, GATE_INCONCLUSIVE, GATE_FAIL };

struct judgement {
    struct arena *arena;
    enum baseline baseline;
    LIST_OF(struct finding);
    const char *base_commit, *head_commit; /* of a paired run's sides */
    bool head_is_trial;
    size_t caveats;        /* so many of the first notes must be read before any verdict */
    struct strings notes;  /* about the comparison as a whole */
    struct strings review; /* ways in which the head has loosened its own gate */

    /* Set by judgement_conclude. */
    size_t counts[VERDICT_COUNT];
    enum conclusion conclusion;
};

/* Indexed by conclusion, and ended by NULL. */
extern const char *const conclusion_names[];

/* The JSON report. These tables read it as well as write it. */
extern const struct format judgement_format;
extern const struct schema finding_schema, judgement_schema;

#define JUDGEMENT_ADD(judgement, list, ...)                                                                  \
    LIST_PUSH((judgement)->arena, &(judgement)->list, arena_printf((judgement)->arena, __VA_ARGS__))

/* Makes the finding `inconclusive` in the way that fails: for lack of a comparison, and not for noise. */
void finding_set_uncompared(struct finding *finding, const char *reason);

/* Adds a clause to its reason. */
void finding_add_reason(struct arena *arena, struct finding *finding, const char *clause);

/* Takes over the ruling and the culprits, and says in its reason what the pairs showed or why there were
 * none. */
void finding_take_evidence(struct arena *arena, struct finding *finding, const struct evidence *evidence);

/* Makes this the first note, which reports show before anything else. */
void judgement_add_caveat(struct judgement *judgement, const char *note);

/* Sorts the findings, and decides what fails. */
void judgement_conclude(struct judgement *judgement, bool strict);

/* How much worse the head is, as a fraction, whichever way its metric runs. Negative for a gain. */
double finding_loss(const struct finding *finding);

/* Orders series as a person would, with n=64 before n=128. */
int row_compare_names(const struct row *a, const struct row *b);

/* "kda shape=B2 on h100", for a person. */
const char *row_label(struct arena *arena, const struct row *row);

#endif
