/* Where in a text the secrets are. */
#ifndef KERNLAP_MASK_SPANS_H
#define KERNLAP_MASK_SPANS_H

#include <stdbool.h>

#include "base/arena.h"

/* What is doubtful may be an ordinary word, so it is masked only in logs and reasons, where that renames
 * nothing. What is sure is masked everywhere. */
enum certainty { SECRET_NOT, SECRET_DOUBTFUL, SECRET_SURE };

/* No secret is recognised by bytes that lie further from its start than this, in either direction. */
enum { MASK_REACH = 8192 };

/* A part of a longer text. Only secrets that start in [from, to) are wanted, and the rest is their context.
 * After `to` there are MASK_REACH more bytes, unless a line or the text ends there. */
struct excerpt {
    const char *bytes; /* may hold NULs, and has one more after `length` */
    size_t length, from, to;
    bool may_be_cut; /* the text ends here, perhaps because its writer was killed */
};

struct span {
    size_t start, end;
    enum certainty certainty;
};

struct spans {
    struct arena *arena;
    LIST_OF(struct span);
};

/* Adds the span if it is wanted. */
static inline void spans_add(struct spans *spans, const struct excerpt *text, struct span span) {
    if (span.start >= text->from && span.start < text->to && span.end > span.start)
        LIST_PUSH(spans->arena, spans, span);
}

#endif
