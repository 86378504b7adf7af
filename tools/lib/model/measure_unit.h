/* What a unit of measure, such as "ms" or "tok/s", says about its values. */
#ifndef KERNLAP_MODEL_MEASURE_UNIT_H
#define KERNLAP_MODEL_MEASURE_UNIT_H

enum direction { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER };

/* Indexed by direction, and ended by NULL. */
extern const char *const direction_names[];

/* Seconds in one "ms" or one "ns/op". 0 if the unit is not a time. */
double unit_seconds(const char *unit);

/* A time in another unit, rounded to 15 digits so that 3 us reads 0.003 ms. Any other value is unchanged. */
double unit_convert(double value, const char *from, const char *to);

/* Lower for a time. Higher for a rate, such as "tok/s", "tok/s/GPU" or "TFLOPS". */
enum direction unit_direction(const char *unit);

/* For a value that has a unit but no name: "time", "throughput" or "value". */
const char *unit_metric(const char *unit);

#endif
