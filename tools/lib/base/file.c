#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

int file_read(struct text *contents, const char *path, size_t limit, struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    struct stat file;
    bool too_large = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && (size_t)file.st_size > limit;
    char block[65536];
    ssize_t got = 0;
    while (!too_large && (got = read(fd, block, sizeof block)) > 0) {
        too_large = contents->length + (size_t)got > limit;
        if (!too_large)
            text_add_bulk(contents, block, (size_t)got);
    }
    int cause = errno;
    close(fd);
    if (got < 0)
        return fail_input(err, "%s: cannot read: %s", path, strerror(cause));
    if (too_large)
        return fail_input(err, "%s: is larger than the limit of %zu MiB", path, limit >> 20);
    return 0;
}

int file_write_all(int fd, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return -1;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* This and the next two return 0 or an errno. */
bool file_is_one(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && file_is_one(&first, &second);
}

/* Returns 0 or an errno. */
static int make_with_parents(struct arena *arena, const char *path) {
    int cause = mkdir(path, 0777) ? errno : 0;
    const char *parent = path_folder(arena, path);
    if (cause == ENOENT && strcmp(parent, path) != 0 && (cause = make_with_parents(arena, parent)) == 0)
        cause = mkdir(path, 0777) ? errno : 0;
    struct stat found;
    if (cause && stat(path, &found) == 0)
        return S_ISDIR(found.st_mode) ? 0 : ENOTDIR;
    return cause;
}

int folder_make(const char *path, struct error *err) {
    struct arena scratch = {0};
    int cause = make_with_parents(&scratch, path);
    arena_free(&scratch);
    return cause ? fail_system(err, "%s: cannot make the folder: %s", path, strerror(cause)) : 0;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place) {
    (void)info, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    enum { MOST_OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void folder_sync(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

int folder_lock(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        flock(fd, LOCK_EX);
    return fd;
}

bool folder_next(DIR *folder, struct folder_entry *next) {
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat found = {.st_mode = DTTOIF(entry->d_type)};
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..") ||
            (entry->d_type == DT_UNKNOWN &&
             fstatat(dirfd(folder), entry->d_name, &found, AT_SYMLINK_NOFOLLOW)))
            continue;
        *next = (struct folder_entry){entry->d_name, found.st_mode};
        return true;
    }
    return false;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int folder_find(struct arena *arena, struct strings *paths, const char *root, const char *name,
                struct error *err) {
    struct strings folders = {0};
    LIST_PUSH(arena, &folders, root);
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = folders.items[i];
        DIR *folder = opendir(path);
        /* lost+found, say, or a unit's own files. What it hides shows up as missing. */
        if (!folder && i > 0 && (errno == EACCES || errno == ENAMETOOLONG || errno == ENOENT))
            continue;
        if (!folder)
            return fail_input(err, "%s: cannot read the folder: %s", path, strerror(errno));
        for (struct folder_entry entry; folder_next(folder, &entry);)
            if (S_ISDIR(entry.kind))
                LIST_PUSH(arena, &folders, path_join(arena, path, entry.name));
            else if (S_ISREG(entry.kind) && text_equal(entry.name, name))
                LIST_PUSH(arena, paths, path_join(arena, path, name));
        closedir(folder);
    }
    LIST_SORT(paths, compare_paths);
    return 0;
}

const char *path_join(struct arena *arena, const char *folder, const char *name) {
    size_t length = strlen(folder);
    if (strcmp(folder, ".") == 0)
        return arena_copy(arena, name);
    return arena_printf(arena, "%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/", name);
}

const char *path_folder(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_copy_bytes(arena, path, (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_as_pattern(struct arena *arena, const char *path) {
    struct text pattern = {.arena = arena};
    for (; *path; path++) {
        text_add(&pattern, strchr("*?[\\", *path) ? "\\" : "");
        text_add_bytes(&pattern, path, 1);
    }
    return text_string(&pattern);
}

struct strings paths_matching(struct arena *arena, const char *pattern) {
    struct strings paths = {0};
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            LIST_PUSH(arena, &paths, arena_copy(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}
