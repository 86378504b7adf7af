#include "base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that is one endless line must still be given up. */
enum { MOST_SKIPPED_BYTES = 4 * LONGEST_LINE };

static int deliver(struct line_splitter *splitter, bool whole, struct error *err) {
    struct text *text = &splitter->unfinished;
    struct line line = {text_string(text), text_drop_marks(text->bytes, text->length, true),
                        ++splitter->number, whole, splitter->is_in_long_line};
    text->length = 0;
    splitter->is_in_long_line = false;
    while (line.length && isspace((unsigned char)line.bytes[line.length - 1]))
        line.length--;
    int result = line.length || line.too_long ? splitter->visit(splitter->context, &line, err) : 0;
    return result < 0 ? fail_within(err, "%s:%zu", splitter->name, line.number) : result;
}

int lines_feed(struct line_splitter *splitter, const char *bytes, size_t length, struct error *err) {
    while (length) {
        const char *newline = memchr(bytes, '\n', length);
        size_t taken = newline ? (size_t)(newline - bytes) + 1 : length;
        splitter->is_in_long_line |= splitter->unfinished.length + taken > LONGEST_LINE;
        if (splitter->is_in_long_line && splitter->bytes_to_skip < taken)
            return fail_input(err, "%s:%zu: the line is longer than %d MiB", splitter->name,
                              splitter->number + 1, LONGEST_LINE >> 20);
        if (splitter->is_in_long_line) {
            splitter->bytes_to_skip -= taken;
            splitter->unfinished.length = 0;
        } else {
            text_add_bytes(&splitter->unfinished, bytes, taken);
        }
        int result = newline ? deliver(splitter, true, err) : 0;
        if (result)
            return result;
        bytes += taken;
        length -= taken;
    }
    return 0;
}

int lines_finish(struct line_splitter *splitter, int result, struct error *err) {
    if (result == 0)
        result = deliver(splitter, false, err);
    arena_free(splitter->unfinished.arena);
    return result < 0 ? -1 : 0;
}

int lines_of_bytes(const char *name, const char *bytes, size_t length, line_visitor *visit, void *context,
                   struct error *err) {
    struct arena scratch = {0};
    struct line_splitter splitter = {name, visit, context, .unfinished.arena = &scratch};
    return lines_finish(&splitter, lines_feed(&splitter, bytes, length, err), err);
}

int lines_of_regular_file(const char *path, line_visitor *visit, void *context, struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    struct arena scratch = {0};
    struct line_splitter splitter = {path, visit, context, .unfinished.arena = &scratch,
                                     .bytes_to_skip = MOST_SKIPPED_BYTES};
    struct stat kind;
    int result = 0;
    if (fstat(fd, &kind) || !S_ISREG(kind.st_mode))
        result = fail_input(err, "%s: is not a regular file", path);
    char block[65536];
    for (ssize_t got; result == 0 && (got = read(fd, block, sizeof block)) != 0;)
        result = got < 0 ? fail_input(err, "%s: cannot read: %s", path, strerror(errno))
                         : lines_feed(&splitter, block, (size_t)got, err);
    close(fd);
    return lines_finish(&splitter, result, err);
}
