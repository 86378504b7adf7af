/* How the heads of every sequence are shared among threads. Every value goes through the same arithmetic
 * whoever computes it, so the result is the same to the bit at any thread count. */
#ifndef KERNLAP_LINATTN_CPU_SHARING_H
#define KERNLAP_LINATTN_CPU_SHARING_H

#include "linattn/problem.h"

enum { MOST_GROUPED_HEADS = 8 };

struct range {
    size_t first, end;
};

struct sharing {
    /* Neighbouring heads that one task takes in turns, a segment at a time. Every sequence has the same groups. */
    LIST_OF(struct range);
    size_t parts; /* tasks that share one head; if there are several, each group is one head */
    size_t tasks;
};

struct sharing sharing_for(struct arena *arena, const struct problem *problem, size_t threads);

/* The columns of v and o that a part's forward takes. There may be none. */
struct range sharing_columns(size_t dim, size_t part, size_t parts);

/* The segments that a part's backward takes, as it sums over those columns. There may be none. It must skim
 * every later segment first. */
struct range sharing_segments(const struct variant *variant, size_t segments, size_t part, size_t parts);

#endif
