/* Reads what a benchmark wrote to $KERNLAP_RESULTS. */
#ifndef KERNLAP_RESULTS_RESULT_LINES_H
#define KERNLAP_RESULTS_RESULT_LINES_H

#include "model/plan.h"
#include "model/row.h"

enum { MOST_RESULT_LINES = 100000, MOST_RESULT_BYTES = 64 << 20 };

struct result_lines {
    struct rows rows;
    const char *fault; /* about the first line that cannot be used; the others are still read */
    const char *slip;  /* a warning about the first key that looks misspelt */
};

/* An absent file has no lines. */
struct result_lines result_lines_read(struct arena *arena, const char *path, const struct unit_key *unit);

/* The same, after rows that came from elsewhere. `path` may be NULL. */
struct result_lines result_lines_read_after(struct arena *arena, const struct rows *first, const char *path,
                                            const struct unit_key *unit);

#endif
