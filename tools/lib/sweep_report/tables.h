/* The tables and phrases that the text, Markdown and HTML reports share. */
#ifndef KERNLAP_SWEEP_REPORT_TABLES_H
#define KERNLAP_SWEEP_REPORT_TABLES_H

#include "report/reports.h"
#include "report/table.h"
#include "sweep/survey.h"

struct table table_of_cells(struct arena *arena, const struct survey *survey);
struct table table_of_changes(struct arena *arena, const struct survey *survey);
struct table table_of_kernel_changes(struct arena *arena, const struct survey *survey);
struct table table_of_matmuls(struct arena *arena, const struct matmuls *matmuls);

/* Sentences on the trace's method, timeline and kernel time, and its caveats. They hold no outside text. */
struct strings trace_facts(struct arena *arena, const struct trace *trace);

/* "channels=28 rank 0", or the path of a plain trace. */
const char *trace_title(struct arena *arena, const struct cell *cell, const struct trace *trace);

/* What the changes are measured against, as the end of a sentence. */
const char *reference_phrase(const struct survey *survey);

/* Why a cell has no figure for a matmul, in a word or two. */
const char *absence_word(const struct cell *cell);

/* With three digits or more: "5.63", "98.7", "3908". */
const char *microseconds_text(struct arena *arena, double us);

/* "allreduce for 69% of it", of the slowest call; NULL if no collective overlapped that. */
const char *overlap_text(struct arena *arena, const struct matmul *matmul);

/* Short enough for a table. */
const char *short_name(struct arena *arena, const char *name);

#endif
