#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

int file_read(struct text *contents, const char *path, size_t limit, struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    char block[65536];
    ssize_t got;
    while ((got = read(fd, block, sizeof block)) > 0 && contents->length <= limit)
        text_add_bytes(contents, block, (size_t)got);
    int cause = errno;
    close(fd);
    if (got < 0)
        return fail_input(err, "%s: cannot read: %s", path, strerror(cause));
    if (contents->length > limit)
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

/* Returns 0 or an errno. */
static int write_file(const char *path, int flags, const char *bytes, size_t length) {
    int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (fd < 0)
        return errno;
    int cause = file_write_all(fd, bytes, length) || (fsync(fd) && errno != EINVAL) ? errno : 0;
    return close(fd) && !cause ? errno : cause;
}

int file_replace(const char *path, const char *bytes, size_t length, struct error *err) {
    struct arena scratch = {0};
    struct stat old;
    int cause = 0, result = 0;
    if (lstat(path, &old) == 0 && !S_ISREG(old.st_mode)) {
        /* Renaming would replace /dev/null or a link itself. */
        cause = write_file(path, O_CREAT | O_TRUNC, bytes, length);
    } else if ((result = folder_make(path_folder(&scratch, path), err)) == 0) {
        const char *draft = arena_printf(&scratch, "%s.%.8s", path, hash_text(&scratch, hash_unique()));
        cause = write_file(draft, O_CREAT | O_EXCL, bytes, length);
        if (!cause && rename(draft, path))
            cause = errno;
        if (cause)
            unlink(draft);
    }
    arena_free(&scratch);
    return cause ? fail_system(err, "%s: cannot write: %s", path, strerror(cause)) : result;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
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

static unsigned char entry_type(DIR *folder, const struct dirent *entry) {
    struct stat found;
    if (entry->d_type == DT_UNKNOWN &&
        fstatat(dirfd(folder), entry->d_name, &found, AT_SYMLINK_NOFOLLOW) == 0)
        return IFTODT(found.st_mode);
    return entry->d_type;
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
        if (!folder && i > 0 && errno == EACCES) /* lost+found, say; what it hides shows up as missing */
            continue;
        if (!folder)
            return fail_input(err, "%s: cannot read the folder: %s", path, strerror(errno));
        for (const struct dirent *entry; (entry = readdir(folder));) {
            unsigned char type = entry_type(folder, entry);
            if (type == DT_DIR && strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                LIST_PUSH(arena, &folders, path_join(arena, path, entry->d_name));
            else if (type == DT_REG && strcmp(entry->d_name, name) == 0)
                LIST_PUSH(arena, paths, path_join(arena, path, name));
        }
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
