/* Reads JSON-lines input one line at a time, in bounded memory. */
#ifndef KERNLAP_BASE_LINES_H
#define KERNLAP_BASE_LINES_H

#include <stdbool.h>

#include "base/text.h"

enum { LONGEST_LINE = 16 << 20 };

struct line {
    const char *bytes; /* valid only during the visit; not terminated */
    size_t length;
    size_t number; /* from 1 */
    bool whole;    /* it ended in a newline, so its writer finished it */
    bool too_long; /* it is over LONGEST_LINE, and has no bytes. Only lines_of_regular_file goes on after one
                    */
};

/* Returns 0 to go on, 1 to stop early, or -1 with `err` set. */
typedef int line_visitor(void *context, const struct line *line, struct error *err);

/* Each passes over blank lines and a byte-order mark, and puts "name:line" before a visitor's error. */
int lines_of_bytes(const char *name, const char *bytes, size_t length, line_visitor *visit, void *context,
                   struct error *err);

/* For a file that a stranger may have replaced: a link, pipe or device is refused. */
int lines_of_regular_file(const char *path, line_visitor *visit, void *context, struct error *err);

/* For bytes that come in pieces. `unfinished` needs an arena of its own. */
struct line_splitter {
    const char *name;
    line_visitor *visit;
    void *context;
    size_t number;
    struct text unfinished;
    size_t bytes_to_skip; /* of lines that are too long, before that is an error */
    bool is_in_long_line;
};

int lines_feed(struct line_splitter *splitter, const char *bytes, size_t length, struct error *err);

/* Visits the last line if `result`, that of the last feed, is 0. Frees the arena. */
int lines_finish(struct line_splitter *splitter, int result, struct error *err);

#endif
