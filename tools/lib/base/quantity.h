/* Numbers as people type and read them: counts, durations and percentages. */
#ifndef KERNLAP_BASE_QUANTITY_H
#define KERNLAP_BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define MINUTE 60.0
#define HOUR 3600.0
#define DAY_MILLISECONDS INT64_C(86400000)
#define LONGEST_DURATION (365 * 24 * HOUR)

/* A number that may be absent, where zero is a value like any other. It is packed because each of a million
 * rows has five, so never take the address of `value`. */
struct __attribute__((packed)) number {
    double value;
    bool known;
};

int count_parse(int *count, const char *text, int least, int most, struct error *err);

/* Reads a duration such as "5h40m". A bare number is refused: it could mean seconds or minutes. */
int duration_parse(double *seconds, const char *text, struct error *err);

/* The same, but zero is refused too. */
int duration_parse_positive(double *seconds, const char *text, struct error *err);

/* Rounded for a person, in a form that duration_parse reads: "250ms", "1.5s", "12m30s", "5h42m". */
const char *duration_text(struct arena *arena, double seconds);

/* Reads "3%" as 0.03. A bare number is refused: 0.5 could mean a half or half a percent. */
int percent_parse(double *fraction, const char *text, struct error *err);

/* The same, for a number that is known only if this succeeds. */
int percent_parse_number(struct number *fraction, const char *text, struct error *err);

#endif
