/* Stores a paired run with what its gate said, so that the dashboard can show the same. */
#ifndef KERNLAP_GATE_KEPT_REPORT_H
#define KERNLAP_GATE_KEPT_REPORT_H

#include "judge/policy.h"
#include "judge/run_index.h"
#include "model/finding.h"
#include "store/store.h"

/* The judgement is concluded, and came of this head, plan and policy. */
int kept_report_store(const struct store_address *store, const struct judgement *judgement,
                      const struct run_index *head, const struct plan *plan, const struct policy *policy,
                      struct error *err);

#endif
