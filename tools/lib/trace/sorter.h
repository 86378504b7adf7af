/* Sorts any number of fixed-size records in fixed memory: what does not fit waits in a temporary file. */
#ifndef KERNLAP_TRACE_SORTER_H
#define KERNLAP_TRACE_SORTER_H

#include <stdbool.h>

#include "base/arena.h"

enum { SORTER_BYTES = 8 << 20 };

/* Set the first three members, add, then take. A disk fault is kept until sorter_close, so that loops need
 * not check for it: the records just end early. */
struct sorter {
    size_t record_size;
    int (*compare)(const void *, const void *);
    size_t room; /* in records */

    struct arena arena;
    char *buffer, *taken;
    size_t buffered, spilled;
    int fd, fault;
    bool has_file, merging;
    struct sorted_run *heap;
    size_t run_count;
};

#define SORTER_OF(type, order)                                                                               \
    ((struct sorter){.record_size = sizeof(type), .compare = (order), .room = SORTER_BYTES / sizeof(type)})

void sorter_add(struct sorter *sorter, const void *record);

/* The least record left, valid until the next call, or NULL. */
const void *sorter_take(struct sorter *sorter);

/* Frees everything. It may be called again. */
int sorter_close(struct sorter *sorter, struct error *err);

#endif
