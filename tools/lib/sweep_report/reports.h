/* The forms in which a survey is written. In each, a name from a trace or a suite stays text. */
#ifndef KERNLAP_SWEEP_REPORT_REPORTS_H
#define KERNLAP_SWEEP_REPORT_REPORTS_H

#include "sweep/survey.h"

typedef const char *trace_report(struct arena *arena, const struct survey *survey);

trace_report trace_report_text, trace_report_markdown, trace_report_json, trace_report_csv, trace_report_rows,
    trace_report_html;

#endif
