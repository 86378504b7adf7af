#include "actions/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

enum { LARGEST_SUMMARY = 1 << 20 };

/* One write, so that it cannot interleave with another process's. */
static int append_to(const char *variable, const char *text, struct error *err) {
    const char *path = getenv(variable);
    if (!path || !*path)
        return 0;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    int cause = fd < 0 || file_write_all(fd, text, strlen(text)) ? errno : 0;
    if (fd >= 0)
        close(fd);
    return cause ? fail_system(err, "%s ($%s): cannot write: %s", path, variable, strerror(cause)) : 0;
}

int actions_set_output(struct arena *arena, const char *name, const char *value, struct error *err) {
    if (!strpbrk(value, "\r\n"))
        return append_to("GITHUB_OUTPUT", arena_printf(arena, "%s=%s\n", name, value), err);
    const char *delimiter;
    do
        delimiter = hash_text(arena, hash_unique());
    while (strstr(value, delimiter));
    return append_to("GITHUB_OUTPUT",
                     arena_printf(arena, "%s<<%s\n%s\n%s\n", name, delimiter, value, delimiter), err);
}

int actions_set_count(struct arena *arena, const char *name, size_t count, struct error *err) {
    return actions_set_output(arena, name, arena_printf(arena, "%zu", count), err);
}

int actions_add_summary(struct arena *arena, const char *markdown, struct error *err) {
    static const char note[] = "\nThe rest does not fit in a summary, and is in the log.\n";
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    struct stat file;
    size_t used = (path && stat(path, &file) == 0 ? (size_t)file.st_size : 0) + sizeof note + 1;
    if (used > LARGEST_SUMMARY)
        return 0;
    size_t room = LARGEST_SUMMARY - used, length = strlen(markdown);
    bool cut = length > room;
    for (length = cut ? room : length; cut && length && markdown[length - 1] != '\n';)
        length--;
    return append_to("GITHUB_STEP_SUMMARY",
                     arena_printf(arena, "%.*s%s\n", (int)length, markdown, cut ? note : ""), err);
}
