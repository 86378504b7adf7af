/* A horizontal plot: labelled lanes over one time axis. Positions are percentages, so it
 * fits any width while its text keeps its size. */
#ifndef KERNLAP_SWEEP_REPORT_PLOT_H
#define KERNLAP_SWEEP_REPORT_PLOT_H

#include "trace/device_timeline.h"
#include "trace/matmuls.h"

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

#endif
