/* The history of series, drawn with text. */
#ifndef KERNLAP_REPORT_SERIES_REPORT_H
#define KERNLAP_REPORT_SERIES_REPORT_H

#include "history/changes.h"
#include "history/judge_history.h"

/* A line for each series, with its newest value and a tiny plot. */
void series_table(struct text *out, struct series_list *list, const struct policy *policy,
                  const struct ledger *ledger);

/* A line for each unit that the gate has found broken, and that still is. With `only`, just for the units of
 * those series. */
void series_list_breaks(struct text *out, const struct ledger *ledger, const struct series_list *only);

/* A plot of the series' recent runs, and a table of its changes. */
void series_plot(struct text *out, const struct series *series, const struct series_changes *changes);

#endif
