/* The forms in which a comparison is written. In each, a name from a trace or a suite stays text. */
#ifndef KERNLAP_TRACE_REPORTS_H
#define KERNLAP_TRACE_REPORTS_H

#include "trace/comparison.h"

typedef const char *trace_report(struct arena *arena, const struct comparison *comparison);

trace_report trace_report_text, trace_report_markdown, trace_report_json, trace_report_csv, trace_report_rows,
    trace_report_html;

#endif
