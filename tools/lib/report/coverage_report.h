/* The expected rows, and what became of each. */
#ifndef KERNLAP_REPORT_COVERAGE_REPORT_H
#define KERNLAP_REPORT_COVERAGE_REPORT_H

#include "judge/coverage.h"
#include "report/table.h"

/* Unless `judged`, nothing has run, and no status is shown. Tables put problems first; JSON keeps the plan's
 * order. */
const char *coverage_report(struct arena *arena, const struct coverage *coverage, bool judged,
                            enum report_format format);

/* A line for each problem. The rows that one shard lacks for one reason share a line. */
struct strings coverage_problems(struct arena *arena, const struct coverage *coverage);

#endif
