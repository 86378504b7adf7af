#include "run/log.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static void put(struct log_writer *log, const char *bytes, size_t length) {
    if (!log->error && file_write_all(log->fd, bytes, length))
        log->error = errno;
}

void log_add(struct log_writer *log, const char *bytes, size_t length) {
    while (length) {
        bool in_head = log->total < LOG_HEAD_BYTES;
        size_t at = in_head ? 0 : (log->total - LOG_HEAD_BYTES) % LOG_TAIL_BYTES;
        size_t room = in_head ? LOG_HEAD_BYTES - log->total : LOG_TAIL_BYTES - at;
        size_t taken = length < room ? length : room;
        if (in_head) {
            put(log, bytes, taken);
        } else {
            log->tail = log->tail ? log->tail : arena_alloc(&log->arena, LOG_TAIL_BYTES, 1);
            memcpy(log->tail + at, bytes, taken);
        }
        log->total += taken;
        bytes += taken;
        length -= taken;
    }
}

void log_finish(struct log_writer *log) {
    if (log->tail) {
        uint64_t beyond = log->total - LOG_HEAD_BYTES;
        size_t at = beyond % LOG_TAIL_BYTES;
        if (beyond > LOG_TAIL_BYTES) {
            const char *gap = arena_printf(&log->arena, "\n[kernlap left out %" PRIu64 " bytes here]\n",
                                           beyond - LOG_TAIL_BYTES);
            put(log, gap, strlen(gap));
        }
        if (beyond >= LOG_TAIL_BYTES)
            put(log, log->tail + at, LOG_TAIL_BYTES - at);
        put(log, log->tail, at);
    }
    arena_free(&log->arena);
    log->tail = NULL;
}

struct strings log_last_lines(struct arena *arena, int fd, size_t most) {
    enum { WINDOW = 8192 };
    struct strings lines = {0};
    struct stat file;
    char *text = arena_alloc(arena, WINDOW + 1, 1);
    ssize_t length =
        fstat(fd, &file) ? 0 : pread(fd, text, WINDOW, file.st_size > WINDOW ? file.st_size - WINDOW : 0);
    for (ssize_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
    char *rest = NULL;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        if (line[strspn(line, " \t")])
            LIST_PUSH(arena, &lines, line);
    return lines.count > most ? (struct strings){lines.items + lines.count - most, most, 0} : lines;
}
