/* What pairs of commits have shown about one series: whether it is really slower, and since which commit. */
#ifndef KERNLAP_MODEL_EVIDENCE_H
#define KERNLAP_MODEL_EVIDENCE_H

#include "model/pairing.h"

/* Each is head / base - 1. All are unknown for a row that broke. */
struct paired_change {
    struct number change, low, high;
    int pairs;
};

/* The pairs that two commits have had. Commits are full ids. */
struct search_step {
    const char *base, *head;
    bool is_test; /* it asks whether the head is slower. Otherwise it only narrows the search */
    struct paired_change result;
    struct pair_samples samples; /* kept only while the search may go on */
};

/* A commit at which the series cannot be measured. */
struct unfit_commit {
    const char *commit, *reason;
};

struct changed_kernel {
    const char *name;
    double base_us, head_us;
};

/* The texts here come from the repository or a profile, and may hold anything. */
struct culprit {
    struct strings commits; /* oldest first; several only if all but the last could not be measured */
    const char *parent;     /* the commit that it was measured against */
    struct paired_change paired;

    /* Of the last of the commits. */
    const char *subject, *author;
    const char *handle; /* the author's on GitHub, where the commit itself tells it */
    int pull_request;   /* likewise; 0 if it does not */

    struct strings files; /* the first few that differ from the parent's */
    int file_count;
    const char *reproduce; /* a command for a shell */

    const char *base_profile, *head_profile; /* folders beside the answers, until they have been read */
    struct {
        LIST_OF(struct changed_kernel);
    } kernels;
};

struct culprits {
    LIST_OF(struct culprit);
};

struct commit_range {
    const char *good, *bad;
};

enum ruling {
    RULING_NONE,      /* it has not been decided, and `reason` says why */
    RULING_CLEARED,   /* a few pairs showed nothing, which is enough to stop looking but proves nothing */
    RULING_ACQUITTED, /* the bad commit is no slower than the good one */
    RULING_CONFIRMED,
};

struct evidence {
    struct commit_range range;
    enum ruling ruling;
    const char *reason; /* why there is no ruling, or why a confirmed slowdown has no culprit */
    const char *doubt;  /* why these pairs could not acquit, whatever they show */
    struct paired_change paired;
    struct number good_today; /* the good commit's value in those pairs, in the unit of the series */
    struct culprits culprits;
    struct commit_range left; /* what is still to be searched; both are NULL if nothing is */
    bool unfinished;          /* more time would tell more, so a later night goes on */
    int nights;               /* that have worked on it */
    struct {
        LIST_OF(struct search_step);
    } steps;
    struct {
        LIST_OF(struct unfit_commit);
    } unfit;
};

extern const struct schema evidence_schema, culprit_schema, commit_range_schema;

/* The newest of a culprit's commits. */
const char *culprit_commit(const struct culprit *culprit);

/* Clauses for a person: what the pairs showed, and what the search for a culprit did. Either may be NULL. */
const char *evidence_ruling_text(struct arena *arena, const struct evidence *evidence);
const char *evidence_search_text(struct arena *arena, const struct evidence *evidence);

#endif
