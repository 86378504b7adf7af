/* Rows that a kernel will want soon, and that lie too far apart for the hardware to foresee. Fetching them
 * all at once would stall on the cache's few miss buffers, so the arithmetic fetches a few as it goes. */
#ifndef KERNLAP_DEVICE_PREFETCH_H
#define KERNLAP_DEVICE_PREFETCH_H

#include <stddef.h>

enum { PREFETCH_ROWS = 256, FLOATS_PER_LINE = 16 };

struct prefetcher {
    const float *rows[PREFETCH_ROWS];
    size_t count, next;
    size_t row_length; /* in floats */
};

/* Rows beyond PREFETCH_ROWS are dropped, which costs only time. */
static inline void prefetch_add(struct prefetcher *ahead, const float *first, size_t stride, size_t count) {
    size_t room = PREFETCH_ROWS - ahead->count, taken = count < room ? count : room;
    const float **rows = ahead->rows + ahead->count;
    for (size_t i = 0; i < taken; i++)
        rows[i] = first + i * stride;
    ahead->count += taken;
}

static inline void prefetch_clear(struct prefetcher *ahead) {
    ahead->count = ahead->next = 0;
}

/* Fetches whole rows, until it has asked for `lines` cache lines. They go to the second-level cache: rows a
 * power of two apart would evict each other from the first. */
static inline void prefetch_some(struct prefetcher *ahead, size_t lines) {
    size_t next = ahead->next;
    for (size_t done = 0; done < lines && next < ahead->count; next++)
        for (size_t i = 0; i < ahead->row_length; i += FLOATS_PER_LINE, done++)
            __builtin_prefetch(ahead->rows[next] + i, 0, 2);
    ahead->next = next;
}

#endif
