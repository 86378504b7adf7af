#include "checkout/working_files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "checkout/run_git.h"

#define NANOSECONDS 1000000000LL

/* Each marks a folder that a tool has filled, and that names the checkout's own paths. A build in a copy of
 * it would fail, or would build in the checkout. */
static const char *const build_marks[] = {
    "CMakeCache.txt", "config.status",      "meson-private/coredata.dat",
    "pyvenv.cfg",     "conda-meta/history", "CACHEDIR.TAG"};

static bool is_compiled(const char *path) {
    char start[8] = "";
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool whole = fd >= 0 && read(fd, start, sizeof start) == sizeof start;
    if (fd >= 0)
        close(fd);
    return whole && (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "!<arch>\n", 8) == 0);
}

/* How the paths of a build's files start. A build at the top lies among the sources, so of it only the files
 * that would start it again are known. */
static struct strings build_prefixes(struct arena *arena, const struct strings *paths) {
    struct strings prefixes = {0};
    EACH (path, paths)
        for (size_t i = 0; i < COUNT_OF(build_marks); i++) {
            if (!text_ends_with(*path, build_marks[i]))
                continue;
            size_t folder_length = strlen(*path) - strlen(build_marks[i]);
            if (folder_length == 0) {
                LIST_PUSH(arena, &prefixes, *path);
                LIST_PUSH(arena, &prefixes, "Makefile");
                LIST_PUSH(arena, &prefixes, "build.ninja");
            } else if ((*path)[folder_length - 1] == '/') {
                LIST_PUSH(arena, &prefixes, arena_copy_bytes(arena, *path, folder_length));
            }
        }
    return prefixes;
}

static bool is_of_a_build(const char *path, const struct strings *prefixes) {
    EACH (prefix, prefixes)
        if (text_ends_with(*prefix, "/") ? text_starts_with(path, *prefix) : text_equal(path, *prefix))
            return true;
    return false;
}

struct strings untracked_sources(struct arena *arena, const char *checkout) {
    struct strings others =
        git_fields(arena, checkout, GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"));
    struct strings builds = build_prefixes(arena, &others), sources = {0};
    EACH (path, &others) {
        bool is_repository = text_ends_with(*path, "/");
        if (!is_repository && !is_of_a_build(*path, &builds) &&
            !is_compiled(path_join(arena, checkout, *path)))
            LIST_PUSH(arena, &sources, *path);
    }
    return sources;
}

static long long date_of(struct arena *arena, const char *folder, const char *path) {
    struct stat file;
    if (lstat(path_join(arena, folder, path), &file))
        return 0;
    return file.st_mtim.tv_sec * NANOSECONDS + file.st_mtim.tv_nsec;
}

struct dated_files dates_read(struct arena *arena, const char *folder, const struct strings *paths) {
    struct dated_files files = {0};
    EACH (path, paths)
        LIST_PUSH(arena, &files, (struct dated_file){*path, date_of(arena, folder, *path)});
    return files;
}

static int compare_dates(const void *a, const void *b) {
    const struct dated_file *first = a, *second = b;
    return (first->nanoseconds > second->nanoseconds) - (first->nanoseconds < second->nanoseconds);
}

void dates_keep_order(struct arena *arena, const char *copy, const char *checkout,
                      const struct dated_files *untracked) {
    long long oldest = LLONG_MAX;
    EACH (file, untracked) {
        long long original = date_of(arena, checkout, file->path);
        bool was_written = date_of(arena, copy, file->path) != file->nanoseconds;
        if (was_written && original < oldest)
            oldest = original;
    }
    if (oldest == LLONG_MAX)
        return;
    struct strings paths = git_fields(arena, copy, GIT_WORDS("ls-files", "-z"));
    struct dated_files originals = dates_read(arena, checkout, &paths);
    if (originals.count)
        qsort(originals.items, originals.count, sizeof *originals.items, compare_dates);
    EACH (file, &originals) {
        if (file->nanoseconds < oldest)
            continue;
        /* The file system's own clock moves in ticks, and would give many files one date. */
        struct timespec access_and_change[2] = {{.tv_nsec = UTIME_OMIT}};
        clock_gettime(CLOCK_REALTIME, &access_and_change[1]);
        utimensat(AT_FDCWD, path_join(arena, copy, file->path), access_and_change, AT_SYMLINK_NOFOLLOW);
    }
}
