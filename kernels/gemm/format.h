/* The number formats of a matrix, packed as a device holds them. */
#ifndef KERNLAP_GEMM_FORMAT_H
#define KERNLAP_GEMM_FORMAT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* FP8 is E4M3. Of two INT4 values, the first is in the lower half of their byte. */
enum format {
    FORMAT_FP64,
    FORMAT_FP32,
    FORMAT_FP16,
    FORMAT_BF16,
    FORMAT_FP8,
    FORMAT_INT32,
    FORMAT_INT8,
    FORMAT_INT4
};

struct format_facts {
    int bits;
    double roundoff;        /* the largest relative error of one rounding; 0 for an integer */
    double largest_integer; /* 0 for floating point */
};

struct format_facts facts_of(enum format format);

/* `first` counts numbers into `packed`. Writing rounds to nearest; an integer must be in range. */
void format_read(enum format format, double *values, const void *packed, size_t first, size_t count);
void format_write(enum format format, void *packed, const double *values, size_t first, size_t count);

#ifdef __cplusplus
}
#endif

#endif
