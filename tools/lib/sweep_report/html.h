/* Writing a page, with its tables and plots, that needs no network and no script. */
#ifndef KERNLAP_SWEEP_REPORT_HTML_H
#define KERNLAP_SWEEP_REPORT_HTML_H

#include "report/table.h"
#include "sweep/survey.h"

/* The format is markup, so every string from outside must go through html_text. */
void html_add(struct text *page, const char *format, ...) PRINTF_LIKE(2);

/* Safe between tags and inside a quoted attribute. */
const char *html_text(struct arena *arena, const char *text);

void html_begin(struct text *page, const char *title);
void html_end(struct text *page);

/* As table_write does, it leaves out the columns that are empty. */
void html_table(struct text *page, const struct table *table);

/* A horizontal plot: labelled lanes over one time axis. Positions are percentages, so it
 * fits any width while its text keeps its size. */
struct plot {
    struct text *page;
    double step_us;  /* of an axis that starts at zero */
    double least_us; /* or else where a logarithmic one starts, whose every step is tenfold */
    int steps;
};

struct plot plot_begin(struct text *page, double largest_us);
struct plot plot_begin_logarithmic(struct text *page, double least_us, double largest_us);
void plot_end(const struct plot *plot);

/* Strings are text, but for `style`, which is a class. */
void lane_begin(const struct plot *plot, const char *label, const char *style, const char *description);
void lane_end(const struct plot *plot, const char *figure);

/* A lane that says why it has nothing to show. */
void lane_absent(const struct plot *plot, const char *label, const char *style, const char *why);

void mark_box(const struct plot *plot, const struct distribution *distribution);
void mark_timeline(const struct plot *plot, const struct device_timeline *timeline);
void mark_dot(const struct plot *plot, double us, const char *description);

/* The HTML report's plots. Within each, all cells and both sweeps share one axis. */
void figure_of_timelines(struct text *page, const struct survey *survey);
void figure_of_calls(struct text *page, const struct survey *survey, const char *label);

/* The range of each trace's top matmuls, by each setting and by rank. Writes nothing if none of them varies.
 */
void figure_of_ranges(struct text *page, const struct survey *survey);

#endif
