/* Order statistics. */
#ifndef KERNLAP_BASE_QUANTILE_H
#define KERNLAP_BASE_QUANTILE_H

#include <stddef.h>

void sort_numbers(double *values, size_t count);

/* Interpolates between neighbours, so 0.5 gives the usual median. Needs one value or more. */
double quantile_of_sorted(const double *sorted, size_t count, double fraction);

/* The median of the values' distances from `centre`. Needs one value or more. */
double median_distance(const double *values, size_t count, double centre);

#endif
