#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* NFS locks a file only for one who may write it. */
static int open_flags(enum draft_kind kind) {
    return (kind == DRAFT_FOLDER ? O_RDONLY | O_DIRECTORY : O_WRONLY) | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
}

static bool is_ours_at(int fd, const char *path) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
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
