/* A command's output on disk. Its start and its end are kept, so a flood cannot fill the disk that results
 * need. */
#ifndef KERNLAP_RUN_LOG_H
#define KERNLAP_RUN_LOG_H

#include <stdint.h>

#include "base/text.h"

enum { LOG_HEAD_BYTES = 32 << 20, LOG_TAIL_BYTES = 1 << 20 };

/* Start with `{.fd = fd}`. */
struct log_writer {
    int fd;
    int error; /* the errno of the first write that failed */
    uint64_t total;
    struct arena arena;
    char *tail; /* a ring */
};

void log_add(struct log_writer *log, const char *bytes, size_t length);
void log_finish(struct log_writer *log);

/* The last lines that are not blank, oldest first, from the last few kilobytes. */
struct strings log_last_lines(struct arena *arena, int fd, size_t most);

#endif
