#include "store/local_refs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define LOCK_POLL 0.01

/* git holds a lock for milliseconds, so one that stays was left by a writer that was killed. Its date may
 * come from another host's clock, and is believed only if it is long past. */
enum { STALE_LOCK_SECONDS = 10, LONG_PAST_SECONDS = 3600, LARGEST_PACKED_REFS = 1 << 30 };

static const char *in_repository(struct arena *arena, const struct repository *repository, const char *name) {
    return path_join(arena, git_repository_path(repository->git), name);
}

static bool is_long_past(const struct stat *lock) {
    return time(NULL) - lock->st_mtime > LONG_PAST_SECONDS;
}

/* Returns 0 once the lock that is there now has gone, or -1. */
static int outwait_lock(const char *path, struct error *err) {
    struct stat first, now;
    if (lstat(path, &first))
        return 0;
    double until = clock_seconds() + (is_long_past(&first) ? 0 : STALE_LOCK_SECONDS);
    while (clock_seconds() < until) {
        clock_sleep(LOCK_POLL);
        if (lstat(path, &now) || now.st_ino != first.st_ino || now.st_mtime != first.st_mtime)
            return 0;
    }
    if (unlink(path) && errno != ENOENT)
        return fail_system(err, "%s: cannot remove this stale lock: %s", path, strerror(errno));
    return 0;
}

/* Each line is "COMMIT REF". A month is no tag, so no "^" line belongs to it. */
static bool cut_line(struct text *packed, const char *ref) {
    char *name = strstr(text_string(packed), arena_printf(packed->arena, " %s\n", ref));
    if (!name)
        return false;
    char *start = name, *end = name + strlen(ref) + 2;
    while (start > packed->bytes && start[-1] != '\n')
        start--;
    memmove(start, end, packed->length - (size_t)(end - packed->bytes));
    packed->length -= (size_t)(end - start);
    return true;
}

/* Not left to libgit2, which reads packed-refs before it locks it, and so could undo what git did to the
 * user's own refs in between. Returns as local_swap_ref does. */
static int remove_packed(struct arena *arena, const struct repository *repository, const char *ref,
                         struct error *err) {
    const char *path = in_repository(arena, repository, "packed-refs"),
               *lock = arena_printf(arena, "%s.lock", path);
    struct text packed = {.arena = arena};
    struct stat old;
    int fd = open(lock, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return outwait_lock(lock, err);
    if (fd < 0)
        return fail_system(err, "%s: cannot write: %s", lock, strerror(errno));
    int result = stat(path, &old) == 0 ? file_read(&packed, path, LARGEST_PACKED_REFS, err) : 0;
    bool changed = result == 0 && cut_line(&packed, ref);
    if (changed) {
        fchmod(fd, old.st_mode & ACCESSPERMS); /* a group may share the repository */
        if (file_write_all(fd, packed.bytes, packed.length) || fsync(fd) || rename(lock, path))
            result = fail_system(err, "%s: cannot write: %s", path, strerror(errno));
    }
    close(fd);
    if ((!changed || result) && unlink(lock))
        result = fail_system(err, "%s: cannot remove: %s", lock, strerror(errno));
    return result ? -1 : 1;
}

/* The packed copy goes first: it may be older than the loose one, and must not come to light. */
static int remove_locked(struct arena *arena, const struct repository *repository, const char *ref,
                         struct error *err) {
    int moved = remove_packed(arena, repository, ref, err);
    const char *const paths[] = {in_repository(arena, repository, path_join(arena, "logs", ref)),
                                 in_repository(arena, repository, ref)};
    for (size_t i = 0; moved == 1 && i < COUNT_OF(paths); i++)
        if (unlink(paths[i]) && errno != ENOENT)
            moved = fail_system(err, "%s: cannot remove: %s", paths[i], strerror(errno));
    return moved;
}

static int swap_locked(struct arena *arena, struct repository *repository, git_transaction *transaction,
                       const char *ref, const git_oid *expected, const git_oid *commit, struct error *err) {
    git_oid current = {0};
    int result = git_reference_name_to_id(&current, repository->git, ref);
    if (result && result != GIT_ENOTFOUND)
        return fail_git(repository, "update the store", err);
    if (!git_oid_equal(&current, expected))
        return 0;
    if (git_oid_is_zero(commit))
        return remove_locked(arena, repository, ref, err);
    if (git_transaction_set_target(transaction, ref, commit, NULL, "upload-results") ||
        git_transaction_commit(transaction))
        return fail_git(repository, "update the store", err);
    return 1;
}

/* Compare and swap under the ref's own lock. libgit2's push to a path reports success and loses commits when
 * two race, and its "create if absent" looks before it locks. */
int local_swap_ref(struct repository *repository, const char *ref, const git_oid *expected,
                   const git_oid *commit, struct error *err) {
    struct arena scratch = {0};
    git_transaction *transaction = NULL;
    int result = git_transaction_new(&transaction, repository->git), moved = 0;
    if (result == 0)
        result = git_transaction_lock_ref(transaction, ref);
    const char *lock = in_repository(&scratch, repository, arena_printf(&scratch, "%s.lock", ref));
    /* libgit2 says "locked" also of a lock file that it may not create. */
    if (result == GIT_ELOCKED && access(path_folder(&scratch, lock), W_OK) == 0)
        moved = outwait_lock(lock, err);
    else if (result)
        moved = fail_git(repository, "update the store", err);
    else
        moved = swap_locked(&scratch, repository, transaction, ref, expected, commit, err);
    git_transaction_free(transaction);
    arena_free(&scratch);
    return moved;
}

static struct strings files_matching(struct arena *arena, const struct repository *repository,
                                     const char *pattern) {
    return paths_matching(
        arena, path_join(arena, path_as_pattern(arena, git_repository_path(repository->git)), pattern));
}

void local_clear_old_locks(struct arena *arena, const struct repository *repository, const char *pattern) {
    struct strings paths = files_matching(arena, repository, arena_printf(arena, "%s.lock", pattern));
    struct stat lock;
    EACH (path, &paths)
        if (lstat(*path, &lock) == 0 && is_long_past(&lock))
            unlink(*path);
}

int local_check_refs(struct arena *arena, struct repository *repository, const char *pattern,
                     struct error *err) {
    const char *root = git_repository_path(repository->git);
    struct strings paths = files_matching(arena, repository, pattern);
    EACH (path, &paths) {
        git_reference *ref = NULL, *resolved = NULL;
        int result = git_reference_lookup(&ref, repository->git, *path + strlen(root));
        if (result == GIT_ENOTFOUND) /* pruned just now */
            continue;
        result = result ? result : git_reference_resolve(&resolved, ref);
        git_reference_free(resolved);
        git_reference_free(ref);
        if (result)
            return fail_git(repository, arena_printf(arena, "read %s", *path + strlen(root)), err);
    }
    return 0;
}
