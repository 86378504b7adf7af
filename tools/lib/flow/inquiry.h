/* The two ends of an inquiry: its plan, made from a night's suspects, and the verdict that its answers give.
 */
#ifndef KERNLAP_FLOW_INQUIRY_H
#define KERNLAP_FLOW_INQUIRY_H

#include "gate/comparison.h"

/* A command line's say in it. */
struct inquiry_options {
    double seconds; /* 0 for the default */
    bool no_confirm, no_bisect;
};

/* The rows for an option table. `at` is the offset of the struct. */
/* clang-format off */
#define INQUIRY_OPTIONS(at) \
    {"confirm-time", "TIME", OPTION_DURATION, (at) + offsetof(struct inquiry_options, seconds), \
     "for confirming and bisecting, on each platform (default: 1h)"}, \
    {"no-bisect", NULL, OPTION_FLAG, (at) + offsetof(struct inquiry_options, no_bisect), \
     "confirm slowdowns, but do not look for their commits"}
/* clang-format on */

/* Judges a stored night. If that leaves no suspect, the judgement is final. Otherwise it must be thrown away,
 * the store has not been told of it, and `inquiry` is what to measure. */
int inquiry_open(struct judgement *judgement, struct inquiry *inquiry, struct comparison_request gate,
                 const struct inquiry_options *options, struct error *err);

/* Plans one job for each platform or node of `plan` that has a suspect. */
struct inquiry inquiry_of(struct arena *arena, const struct plan *plan, struct suspects suspects,
                          struct inquiry_terms terms);

/* Judges the night with whatever answers lie below `folder`, which need not exist. It judges anew, as a
 * ruling changes its series' verdict, and other runs may have changed the ledger while the suspects were
 * measured. */
int inquiry_close(struct judgement *judgement, struct inquiry *inquiry, const char *folder,
                  struct comparison_request gate, struct error *err);

/* Loads the answers, and gives each culprit its changed kernels and the command that reproduces it. */
void inquiry_take_answers(struct judgement *judgement, struct inquiry *inquiry, const char *folder);

#endif
