/* Turns an inquiry's answers into incidents. The history's judge then treats them as any that are stored. */
#ifndef KERNLAP_HISTORY_RULINGS_H
#define KERNLAP_HISTORY_RULINGS_H

#include "history/machines.h"
#include "model/finding.h"
#include "model/inquiry.h"

struct ledger rulings_of(struct arena *arena, const struct suspects *answered, const struct run_info *head,
                         const struct machines *machines);

/* A nominee that pairs did not convict has no incident. This says so beside its finding. */
void rulings_explain_nominees(struct judgement *judgement, const struct suspects *answered);

#endif
