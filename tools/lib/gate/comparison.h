/* Chooses the baseline that a command line asks for, loads both sides, and has them judged. */
#ifndef KERNLAP_GATE_COMPARISON_H
#define KERNLAP_GATE_COMPARISON_H

#include "formats/read_options.h"
#include "history/replay.h"
#include "judge/match.h"
#include "model/inquiry.h"
#include "store/store.h"

struct comparison_request {
    const char *head, *plan, *results;
    const char *base, *golden, *history;
    struct store_address store;
    const char *keep; /* a store, under the same refs, that gets a paired run with its verdicts */
    bool fleet;
    const char *rules, *waivers;
    const char *base_folder; /* a pull request's base, which has the golden file that counts */
    struct read_options read;
    struct policy policy;
    struct number stale_threshold;
    bool strict;
    bool dry_run; /* the store is not told of the verdicts */

    /* For a night that is judged against a store; flow/inquiry.h sets these. */
    struct inquiry_terms inquiry;
    struct inquiry
        *nominated; /* gets the night's whole plan, and its suspects. With any, the store is not told yet */
    const struct inquiry *answered;
};

/* For a caller that is about to measure for hours: fails now if the waivers file cannot be read. */
int comparison_check_waivers(struct arena *arena, const struct comparison_request *request,
                             struct error *err);

/* The judgement is concluded, and a store's ledger takes in what has become of its slowdowns. */
int comparison_judge(struct judgement *judgement, const struct comparison_request *request,
                     struct error *err);

/* Writes the golden file if the head is complete and correct. If not, it leaves the file alone, and
 * `judgement` fails and says why. */
int comparison_update_golden(struct judgement *judgement, const struct comparison_request *request,
                             struct error *err);

int comparison_replay(struct arena *arena, struct replay *replay, const struct comparison_request *request,
                      struct error *err);

#endif
