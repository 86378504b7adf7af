/* What a unit of measure, such as "ms" or "tok/s", says about its values. */
#ifndef KERNLAP_MODEL_MEASURE_UNIT_H
#define KERNLAP_MODEL_MEASURE_UNIT_H

#include <stdbool.h>

#include "model/measure_words.h"

enum direction { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER };

/* Indexed by direction, and ended by NULL. */
extern const char *const direction_names[];

/* Seconds in one "ms" or one "ns/op". 0 if the unit is not a time. */
double unit_seconds(const char *unit);

/* A rate is such as "tok/s", "tok/s/GPU" or "TFLOPS". Stored series are named by this, through unit_metric
 * and a Triton table's headers, so it must never change. */
bool unit_is_time_or_rate(const char *unit);

/* For a value that has a unit but no name: "time", "throughput" or "value". */
const char *unit_metric(const char *unit);

/* Lower for a time or another cost, such as "cycles" or "B/op". Higher for a rate or a gain, such as "x". */
enum direction unit_direction(const char *unit);

/* These go by the unit. Where that is empty or a bare ratio, such as "%", the metric's name may decide. */
enum measure_kind metric_kind(const char *metric, const char *unit);
enum direction metric_direction(const char *metric, const char *unit);

#endif
