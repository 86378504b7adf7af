/* What the kernels are given, on every device. Addresses are the device's. */
#ifndef KERNLAP_RAGGED_CALL_H
#define KERNLAP_RAGGED_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_SLOTS_PER_TOKEN = 64, NO_ROW = -1 };

/* One phase. Both directions go token by token, so each token and each row passes through memory once, and no
 * two threads write to the same place.
 *
 *     to the experts:    to[rows[t][s]] = weights[t][s] from[t]             for each s that has a row
 *     from the experts:  to[t] = the sum of weights[t][s] from[rows[t][s]]  over those s, in order */
struct movement {
    void *to;
    const void *from;
    const int32_t *rows;  /* [tokens][top_k]: each slot's row in the buffer, or NO_ROW */
    const float *weights; /* [tokens][top_k]; NULL for ones */
    int tokens, hidden, top_k;
    bool to_experts;
};

struct plain_copy {
    void *to;
    const void *from;
    size_t bytes;
};

#endif
