/* What a person can do about each kind of verdict. */
#ifndef KERNLAP_REPORT_NEXT_STEPS_H
#define KERNLAP_REPORT_NEXT_STEPS_H

#include "judge/finding.h"

/* A line of Markdown for each kind that the judgement has, and that calls for something. */
struct strings next_steps(struct arena *arena, const struct judgement *judgement);

#endif
