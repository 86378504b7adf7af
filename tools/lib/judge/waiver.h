/* A reviewed acceptance of a verdict that would fail. */
#ifndef KERNLAP_JUDGE_WAIVER_H
#define KERNLAP_JUDGE_WAIVER_H

#include "model/finding.h"

/* It is relative to the project's top. */
#define DEFAULT_WAIVERS ".github/benchmark-waivers.yml"

/* Which verdicts a waiver covers. */
enum waiver_scope {
    WAIVE_SLOWER,       /* any that would fail, but for `broken` */
    WAIVE_BROKEN,       /* a row that is missing or wrong, or until a date one that was not compared */
    WAIVE_INCONCLUSIVE, /* only that */
    WAIVE_INCOMPARABLE, /* only that */
};

/* Indexed by scope, and ended by NULL. */
extern const char *const waiver_scope_names[];

struct waiver {
    struct row series; /* NULL matches anything, and so does "*" within a name */
    const char *reason;
    enum waiver_scope scope;
    const char *fault;   /* why it covers nothing */
    struct number up_to; /* the largest loss that it covers */
    const char *since;   /* in history: the one slowdown that it covers */
    int64_t until;       /* its last day; 0 for none */
};

struct waivers {
    LIST_OF(struct waiver);
};

/* Makes the finding `waived` if a waiver covers it, and says why of each that falls short. */
void waivers_weigh(struct arena *arena, struct finding *finding, const struct waivers *waivers, int64_t now);

/* Weighs every finding but the incidents, which the history's judge has weighed one by one. */
void waivers_apply(struct judgement *judgement, const struct waivers *waivers, int64_t now);

/* Puts up for review each waiver that `old` lacks, or has on other terms. */
void waivers_review(struct judgement *judgement, const struct waivers *waivers, const struct waivers *old);

#endif
