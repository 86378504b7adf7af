/* A reviewed acceptance of a verdict that would fail. */
#ifndef KERNLAP_JUDGE_WAIVER_H
#define KERNLAP_JUDGE_WAIVER_H

#include "judge/finding.h"

struct waiver {
    struct row series; /* NULL matches anything, and so does "*" within a name */
    const char *reason;
    bool for_broken;     /* only then does it cover a missing or wrong row, and then nothing else */
    struct number up_to; /* the largest loss that it covers */
    const char *since;   /* in history: the one slowdown that it covers */
    int64_t until;       /* its last day; 0 for none */
};

struct waivers {
    LIST_OF(struct waiver);
};

void waivers_apply(struct judgement *judgement, const struct waivers *waivers, int64_t now);

/* Puts up for review each waiver that `old` lacks, or has on other terms. */
void waivers_review(struct judgement *judgement, const struct waivers *waivers, const struct waivers *old);

#endif
