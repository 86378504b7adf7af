/* Tells the reviewer how a pull request has changed the suites that gate it. */
#ifndef KERNLAP_JUDGE_SUITE_REVIEW_H
#define KERNLAP_JUDGE_SUITE_REVIEW_H

#include "judge/finding.h"

void review_suites(struct judgement *judgement, const struct plan *plan);

#endif
