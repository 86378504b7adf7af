/* What the pairs of two commits say. Private to this folder. */
#ifndef KERNLAP_SEARCH_STEPS_H
#define KERNLAP_SEARCH_STEPS_H

#include "judge/pair_test.h"
#include "search/search.h"

/* NULL if those two have had no pair of that kind. */
struct search_step *step_find(const struct search *search, const char *base, const char *head, bool is_test);

/* Why the commit cannot be measured, or NULL. */
const char *why_unfit(const struct search *search, const char *commit);

/* The head's cost less the base's. `by_best` takes each process's best iteration. */
double sample_difference(const struct pair_sample *sample, bool by_best);

/* A mean of the differences that a few wild ones hardly move, and their spread round it. */
struct step_level {
    double mean, noise;
};

struct step_level step_level(const struct search_step *step, bool by_best);

/* The size that history gave it. */
double suspected_cost(const struct incident *incident);

/* Most nominees are cleared, and for that an incremental build will do. */
bool starts_on_old_builds(const struct suspect *suspect);

/* Whether a step's head is slower by more than `least`, a cost. The step may be NULL. */
struct pair_result step_test(const struct search *search, const struct search_step *step, double least,
                             double false_alarm);

/* The same as the reports give it. */
struct paired_change step_change(const struct search *search, const struct pair_estimate *estimate);

#endif
