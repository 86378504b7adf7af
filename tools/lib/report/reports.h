/* What the tools tell a person, as text, Markdown or JSON. */
#ifndef KERNLAP_REPORT_REPORTS_H
#define KERNLAP_REPORT_REPORTS_H

#include "history/replay.h"
#include "judge/coverage.h"
#include "model/finding.h"
#include "model/plan.h"
#include "report/table.h"

/* As text or Markdown. Warnings are part only of Markdown: in a terminal they are messages. */
const char *plan_report(struct arena *arena, const struct plan *plan, const struct strings *warnings,
                        enum report_format format);

/* Unless `judged`, nothing has run, and no status is shown. Tables put problems first; JSON keeps the plan's
 * order. */
const char *coverage_report(struct arena *arena, const struct coverage *coverage, bool judged,
                            enum report_format format);

/* A line for each problem. The rows that one shard lacks for one reason share a line. */
struct strings coverage_problems(struct arena *arena, const struct coverage *coverage);

/* Markdown has what matters first, so that it can be cut anywhere. */
const char *judgement_report(struct arena *arena, const struct judgement *judgement,
                             enum report_format format);

/* A paragraph for each commit that a finding names as a culprit, as text or Markdown. */
void culprits_report(struct text *out, const struct judgement *judgement, enum report_format format);

/* A line for each finding that fails, or else for the reason that the whole does. */
struct strings judgement_failures(struct arena *arena, const struct judgement *judgement);

/* A line for each finding that does not fail, but that someone should see. */
struct strings judgement_cautions(struct arena *arena, const struct judgement *judgement);

/* "1.25 ms", or NULL if it is unknown. `scale` picks the unit of a time, so that neighbours get the same. */
const char *value_text(struct arena *arena, struct number value, const char *unit, double scale);

/* "+7.1%", or NULL if it is unknown. */
const char *change_text(struct arena *arena, struct number change);

/* "+6.9% to +7.3%, 8 pairs": how sure the change is, for the brackets after it. */
const char *paired_support_text(struct arena *arena, const struct paired_change *paired);

/* "a.cu, b.cu and 3 more", naming at most `most` files; NULL if none is known. `quote` makes a name harmless.
 */
const char *culprit_files_text(struct arena *arena, const struct culprit *culprit, size_t most,
                               const char *(*quote)(struct arena *, const char *));

/* A line of Markdown for each kind that the judgement has, and that calls for something. */
struct strings next_steps(struct arena *arena, const struct judgement *judgement);

/* The runs that the history gate would have failed, and why. */
const char *replay_report(struct arena *arena, const struct replay *replay, enum report_format format);

#endif
