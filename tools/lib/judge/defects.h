/* Names a fleet's defective nodes. */
#ifndef KERNLAP_JUDGE_DEFECTS_H
#define KERNLAP_JUDGE_DEFECTS_H

#include "judge/finding.h"

bool is_defect(const struct finding *finding);

/* Adds a note that names each defective node, and why. For after the waivers. */
void defects_summarise(struct judgement *judgement);

#endif
