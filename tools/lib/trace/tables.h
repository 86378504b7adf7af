/* The tables and phrases that the text, Markdown and HTML reports share. */
#ifndef KERNLAP_TRACE_TABLES_H
#define KERNLAP_TRACE_TABLES_H

#include "report/table.h"
#include "trace/comparison.h"

struct table table_of_cells(struct arena *arena, const struct comparison *comparison);
struct table table_of_changes(struct arena *arena, const struct comparison *comparison);
struct table table_of_matmuls(struct arena *arena, const struct matmuls *matmuls);

/* Sentences on the trace's method, timeline and kernel time, and its caveats. They hold no outside text. */
struct strings trace_facts(struct arena *arena, const struct trace *trace);

/* "channels=28 rank 0", or the path of a plain trace. */
const char *trace_title(struct arena *arena, const struct cell *cell, const struct trace *trace);

/* What the changes are measured against, as the end of a sentence. */
const char *reference_phrase(const struct comparison *comparison);

/* Why a cell has no figure for a matmul, in a word or two. */
const char *absence_word(const struct cell *cell);

/* With three digits or more: "5.63", "98.7", "3908". */
const char *microseconds_text(struct arena *arena, double us);

/* "+4.1%", or NULL if it is unknown. */
const char *change_text(struct arena *arena, struct number change);

/* Short enough for a table. */
const char *short_name(struct arena *arena, const char *name);

#endif
