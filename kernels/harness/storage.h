/* Number formats in which a device keeps a tensor. The host's copy is always float32, so generators,
 * references and .npy files need not know of them. */
#ifndef KERNLAP_HARNESS_STORAGE_H
#define KERNLAP_HARNESS_STORAGE_H

#include <stddef.h>

struct storage {
    size_t bytes; /* of one element */
    void (*encode)(void *stored, const float *values, size_t count);
    void (*decode)(float *values, const void *stored, size_t count);
};

extern const struct storage storage_bf16;

/* The nearest bfloat16, ties to even. A NaN stays one, and keeps what fits of its payload. */
float round_to_bf16(float value);

#endif
