/* The HTML report's plots. Within each, all cells and both sweeps share one axis. */
#ifndef KERNLAP_SWEEP_REPORT_FIGURES_H
#define KERNLAP_SWEEP_REPORT_FIGURES_H

#include "sweep/survey.h"

void figure_of_timelines(struct text *page, const struct survey *survey);
void figure_of_calls(struct text *page, const struct survey *survey, const char *label);

/* The range of each trace's top matmuls, by each setting and by rank. Writes nothing if none of them varies.
 */
void figure_of_ranges(struct text *page, const struct survey *survey);

#endif
