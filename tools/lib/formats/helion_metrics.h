/* Helion's names for metrics, and ours. Any other metric has the same name on both sides. */
#ifndef KERNLAP_FORMATS_HELION_METRICS_H
#define KERNLAP_FORMATS_HELION_METRICS_H

#include "model/measure_unit.h"

struct helion_metric {
    const char *theirs, *ours, *unit;
    enum direction better;
};

/* In the order of a row's lines. */
enum { HELION_LATENCY, HELION_SPEEDUP, HELION_ACCURACY, HELION_COMPILE_TIME, HELION_METRICS };

extern const struct helion_metric helion_metrics[HELION_METRICS];

/* The export label that holds the name of a record's benchmark. The others are from its extra_info. */
#define TITLE_LABEL "benchmark"

/* Takes Helion's name, and for a competitor's metric goes by its ending. */
struct helion_metric helion_metric_named(const char *theirs);

#endif
