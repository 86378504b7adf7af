/* Rows that a kernel will want soon, and that lie too far apart for the hardware to foresee. Fetching them
 * all at once would stall on the cache's few miss buffers, so the arithmetic fetches a few as it goes. */
#ifndef KERNLAP_DEVICE_PREFETCH_H
#define KERNLAP_DEVICE_PREFETCH_H

#include <stddef.h>

enum { PREFETCH_BLOCKS = 16, FLOATS_PER_LINE = 16 };

/* Rows of `length` floats that start `stride` floats apart. */
struct row_block {
    const float *first;
    size_t rows, length, stride;
};

struct prefetcher {
    struct row_block blocks[PREFETCH_BLOCKS];
    size_t count, next;
};

/* Blocks beyond PREFETCH_BLOCKS are dropped, which costs only time. */
static inline void prefetch_add(struct prefetcher *ahead, struct row_block block) {
    if (ahead->count < PREFETCH_BLOCKS)
        ahead->blocks[ahead->count++] = block;
}

static inline void prefetch_clear(struct prefetcher *ahead) {
    ahead->count = ahead->next = 0;
}

/* Fetches whole rows, until it has asked for `lines` cache lines. They go to the second-level cache: rows a
 * power of two apart would evict each other from the first. */
static inline void prefetch_some(struct prefetcher *ahead, size_t lines) {
    for (size_t done = 0; done < lines && ahead->next < ahead->count;) {
        struct row_block *block = &ahead->blocks[ahead->next];
        for (size_t i = 0; i < block->length; i += FLOATS_PER_LINE, done++)
            __builtin_prefetch(block->first + i, 0, 2);
        if (--block->rows == 0)
            ahead->next++;
        else
            block->first += block->stride;
    }
}

#endif
