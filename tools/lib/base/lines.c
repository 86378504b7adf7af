#include "base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

struct splitter {
    const char *name;
    line_visitor *visit;
    void *context;
    size_t number;
    struct text unfinished;
};

static int deliver(struct splitter *splitter, bool whole, struct error *err) {
    struct line line = {text_string(&splitter->unfinished), splitter->unfinished.length, ++splitter->number,
                        whole};
    splitter->unfinished.length = 0;
    if (line.length >= 3 && memcmp(line.bytes, "\xef\xbb\xbf", 3) == 0) {
        line.bytes += 3;
        line.length -= 3;
    }
    while (line.length && isspace((unsigned char)line.bytes[line.length - 1]))
        line.length--;
    int result = line.length ? splitter->visit(splitter->context, &line, err) : 0;
    return result < 0 ? fail_within(err, "%s:%zu", splitter->name, line.number) : result;
}

static int feed(struct splitter *splitter, const char *bytes, size_t length, struct error *err) {
    while (length) {
        const char *newline = memchr(bytes, '\n', length);
        size_t taken = newline ? (size_t)(newline - bytes) + 1 : length;
        if (splitter->unfinished.length + taken > LONGEST_LINE)
            return fail_input(err, "%s:%zu: the line is longer than %d MiB", splitter->name,
                              splitter->number + 1, LONGEST_LINE >> 20);
        text_add_bytes(&splitter->unfinished, bytes, taken);
        int result = newline ? deliver(splitter, true, err) : 0;
        if (result)
            return result;
        bytes += taken;
        length -= taken;
    }
    return 0;
}

static int finish(struct splitter *splitter, int result, struct error *err) {
    if (result == 0)
        result = deliver(splitter, false, err);
    arena_free(splitter->unfinished.arena);
    return result < 0 ? -1 : 0;
}

int lines_of_bytes(const char *name, const char *bytes, size_t length, line_visitor *visit, void *context,
                   struct error *err) {
    struct arena scratch = {0};
    struct splitter splitter = {name, visit, context, 0, {.arena = &scratch}};
    return finish(&splitter, feed(&splitter, bytes, length, err), err);
}

static int read_lines(const char *path, bool regular_only, line_visitor *visit, void *context,
                      struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | (regular_only ? O_NOFOLLOW | O_NONBLOCK : 0));
    if (fd < 0)
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    struct arena scratch = {0};
    struct splitter splitter = {path, visit, context, 0, {.arena = &scratch}};
    struct stat kind;
    int result = 0;
    if (regular_only && (fstat(fd, &kind) || !S_ISREG(kind.st_mode)))
        result = fail_input(err, "%s: is not a regular file", path);
    char block[65536];
    for (ssize_t got; result == 0 && (got = read(fd, block, sizeof block)) != 0;)
        result = got < 0 ? fail_input(err, "%s: cannot read: %s", path, strerror(errno))
                         : feed(&splitter, block, (size_t)got, err);
    close(fd);
    return finish(&splitter, result, err);
}

int lines_of_file(const char *path, line_visitor *visit, void *context, struct error *err) {
    return read_lines(path, false, visit, context, err);
}

int lines_of_regular_file(const char *path, line_visitor *visit, void *context, struct error *err) {
    return read_lines(path, true, visit, context, err);
}
