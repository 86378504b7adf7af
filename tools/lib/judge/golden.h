/* Reviewed values, and how far a run may stray from them. */
#ifndef KERNLAP_JUDGE_GOLDEN_H
#define KERNLAP_JUDGE_GOLDEN_H

#include "judge/match.h"

#define GOLDEN_WORSE 0.10
#define GOLDEN_BETTER 0.20

/* As the file has them, such as "10%". Each may be NULL. */
struct leeway {
    const char *worse, *better;
};

struct golden_value {
    struct row row; /* with no place: that is its set's */
    struct leeway leeway;
    const char *variant; /* that measured it, if that is known */
    bool in_rows;        /* that variant's `rows` named it */
};

/* The values of one suite on one platform, and the run that they came from. */
struct golden_set {
    const char *suite, *platform;
    struct run_info source;
    struct {
        LIST_OF(struct golden_value);
    } values;
};

struct golden {
    struct leeway leeway;
    bool foreign; /* it was read from another tool's format */
    struct {
        LIST_OF(struct golden_set);
    } sets;
};

/* Those of the suites and platforms that `head` has, each with its place and this node. */
struct base_rows golden_rows(struct arena *arena, const struct golden *golden, const struct run_index *head,
                             const char *node);

/* A tolerance is the value's own, else the policy's threshold or `stale_threshold`, else the file's, else the
 * default. */
void judge_golden(struct judgement *judgement, const struct run_index *head, const struct golden *golden,
                  const struct policy *policy, struct number stale_threshold);

/* Adds as `broken` the values of each suite that the head lacks, on a platform that it has. */
void golden_expect_suites(struct judgement *judgement, const struct run_index *head,
                          const struct golden *golden, const struct policy *policy);

/* Replaces the values of the head's suites and platforms. Tolerances stay, and so do the values of rows that
 * the head skipped or left out of a partial run. Returns how many values were taken. */
size_t golden_update(struct arena *arena, struct golden *golden, const struct run_index *head);

#endif
