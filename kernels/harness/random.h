/* Repeatable inputs. Each tensor draws from a stream of its own, so adding one does not change the others. */
#ifndef KERNLAP_HARNESS_RANDOM_H
#define KERNLAP_HARNESS_RANDOM_H

#include <stdint.h>

#include "harness/tensor.h"

/* Standard normal values, fixed by the seed and the tensor's name. */
void random_normal(const struct tensor *tensor, uint64_t seed);

/* The same, uniform on [0, 1). */
void random_uniform(const struct tensor *tensor, uint64_t seed);

#endif
