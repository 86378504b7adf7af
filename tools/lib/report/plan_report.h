/* A plan's shards, estimates and headroom, for a person. */
#ifndef KERNLAP_REPORT_PLAN_REPORT_H
#define KERNLAP_REPORT_PLAN_REPORT_H

#include "model/plan.h"
#include "report/table.h"

/* As text or Markdown. Warnings are part only of Markdown: in a terminal they are messages. */
const char *plan_report(struct arena *arena, const struct plan *plan, const struct strings *warnings,
                        enum report_format format);

#endif
