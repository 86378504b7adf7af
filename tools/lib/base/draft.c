#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* NFS locks a file only for one who may write it. */
static int open_flags(enum draft_kind kind) {
    return (kind == DRAFT_FOLDER ? O_RDONLY | O_DIRECTORY : O_WRONLY) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
}

static bool is_ours_at(int fd, const char *path) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && file_is_one(&opened, &named);
}

bool draft_remove_if_abandoned(const char *path, enum draft_kind kind) {
    struct stat found;
    if (lstat(path, &found))
        return false;
    int fd = found.st_uid == geteuid() ? open(path, open_flags(kind)) : -1;
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && is_ours_at(fd, path))
        folder_remove(path);
    if (fd >= 0)
        close(fd);
    return true;
}

/* Returns 0, EEXIST if the name went to another, or some other errno. */
static int claim(struct draft *draft, enum draft_kind kind) {
    if (kind == DRAFT_FOLDER && mkdir(draft->path, 0700))
        return errno;
    draft->fd = open(draft->path, open_flags(kind) | (kind == DRAFT_FILE ? O_CREAT | O_EXCL : 0), 0666);
    if (draft->fd < 0)
        return kind == DRAFT_FOLDER && (errno == ENOENT || errno == EACCES) ? EEXIST : errno;
    /* Until it is locked, another process may take it for abandoned. Where there are no locks, none will. */
    bool contested = flock(draft->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    if (!contested && is_ours_at(draft->fd, draft->path))
        return 0;
    close(draft->fd);
    return EEXIST;
}

int draft_make(struct arena *arena, struct draft *draft, const char *stem, enum draft_kind kind) {
    enum { MOST_DRAFTS = 100000 };
    for (int i = 0; draft_remove_if_abandoned(arena_printf(arena, "%s-%d", stem, i), kind);)
        i++;
    int cause = EEXIST;
    for (int i = 0; cause == EEXIST && i < MOST_DRAFTS; i++) {
        draft->path = arena_printf(arena, "%s-%d", stem, i);
        cause = claim(draft, kind);
    }
    return cause;
}

static int write_and_sync(int fd, const char *bytes, size_t length) {
    return file_write_all(fd, bytes, length) || (fsync(fd) && errno != EINVAL) ? errno : 0;
}

static int write_in_place(const char *path, const char *bytes, size_t length) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int cause = write_and_sync(fd, bytes, length);
    return close(fd) && !cause ? errno : cause;
}

static int write_and_rename(struct arena *arena, const char *path, const char *bytes, size_t length) {
    const char *folder = path_folder(arena, path);
    struct draft draft;
    struct stat old;
    int cause = draft_make(
        arena, &draft,
        arena_printf(arena, "%s/.%s.kernlap-draft", folder, text_shorten(arena, path_name(path), 100)),
        DRAFT_FILE);
    if (cause)
        return cause;
    if (stat(path, &old) == 0)
        fchmod(draft.fd, old.st_mode & ACCESSPERMS);
    cause = write_and_sync(draft.fd, bytes, length);
    if (!cause && rename(draft.path, path))
        cause = errno;
    if (cause)
        unlink(draft.path);
    else
        folder_sync(folder);
    close(draft.fd);
    return cause;
}

static bool is_link(const char *path) {
    struct stat found;
    return lstat(path, &found) == 0 && S_ISLNK(found.st_mode);
}

/* The stream that a link such as /dev/stdout leads to, or NULL. Opening it anew would empty a file that is
 * being appended to, and fail for a socket. */
static FILE *stream_behind(const char *path) {
    FILE *const streams[] = {stdout, stderr};
    struct stat named, opened;
    if (!is_link(path) || stat(path, &named))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (fstat(fileno(streams[i]), &opened) == 0 && file_is_one(&named, &opened))
            return streams[i];
    return NULL;
}

/* The file behind a link is replaced, not the link. But /dev/fd/3 and its like name a file that is open
 * already. */
static const char *follow_link(struct arena *arena, const char *path) {
    if (!is_link(path) || text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
        text_starts_with(path, "/proc/"))
        return path;
    char *real = realpath(path, NULL);
    path = real ? arena_copy(arena, real) : path;
    free(real);
    return path;
}

int file_replace(const char *path, const char *bytes, size_t length, struct error *err) {
    struct arena scratch = {0};
    const char *target = follow_link(&scratch, path);
    FILE *stream = stream_behind(path);
    struct stat old;
    int cause = 0, result = 0;
    if (stream)
        cause = fflush(stream) ? errno : write_and_sync(fileno(stream), bytes, length);
    else if (lstat(target, &old) == 0 && !S_ISREG(old.st_mode))
        cause = write_in_place(target, bytes, length);
    else if ((result = folder_make(path_folder(&scratch, target), err)) == 0)
        cause = write_and_rename(&scratch, target, bytes, length);
    arena_free(&scratch);
    return cause ? fail_system(err, "%s: cannot write: %s", path, strerror(cause)) : result;
}
