/* A comparison's verdicts, the worst first. */
#ifndef KERNLAP_REPORT_JUDGEMENT_REPORT_H
#define KERNLAP_REPORT_JUDGEMENT_REPORT_H

#include "judge/finding.h"
#include "report/table.h"

/* Indexed by conclusion. */
extern const char *const conclusion_names[];
extern const struct schema finding_schema;

/* Markdown has what matters first, so that it can be cut anywhere. */
const char *judgement_report(struct arena *arena, const struct judgement *judgement,
                             enum report_format format);

/* A line for each finding that fails, or else for the reason that the whole does. */
struct strings judgement_failures(struct arena *arena, const struct judgement *judgement);

/* A line for each finding that does not fail, but that someone should see. */
struct strings judgement_cautions(struct arena *arena, const struct judgement *judgement);

/* "+7.1%", or NULL if it is unknown. */
const char *change_text(struct arena *arena, struct number change);

#endif
