#include "store/repository.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* Present while a repository is being made, so that one cut short is finished and not taken for a stranger's.
 */
#define UNFINISHED_MARK "kernlap-unfinished"

void repository_error(const struct repository *repository, const char *doing, struct error *err) {
    const git_error *cause = git_error_last();
    error_set(err, EXIT_INFRASTRUCTURE, "%s: cannot %s: %s", repository->name, doing,
              cause && cause->message ? cause->message : "libgit2 gave no reason");
}

static bool is_vacant(struct arena *arena, const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT;
    bool empty = true;
    for (const struct dirent *entry; (entry = readdir(folder));)
        empty &= text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..") ||
                 text_equal(entry->d_name, "lost+found");
    closedir(folder);
    return empty || file_exists(path_join(arena, path, UNFINISHED_MARK));
}

/* Writers on one host take turns, which spares them retries and lets only one make the repository. Where the
 * file system has no such locks, local_swap_ref still keeps every upload. */
static void take_turn(struct repository *repository, const char *path) {
    repository->turn_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (repository->turn_fd >= 0)
        flock(repository->turn_fd, LOCK_EX);
}

static int make_bare(struct arena *arena, struct repository *repository, const char *path,
                     struct error *err) {
    const char *mark = path_join(arena, path, UNFINISHED_MARK);
    int fd = open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_system(err, "%s: cannot make the store: %s", repository->name, strerror(errno));
    close(fd);
    static const char *const leftovers[] = {"HEAD", "HEAD.lock", "config", "config.lock"};
    for (size_t i = 0; i < COUNT_OF(leftovers); i++)
        unlink(path_join(arena, path, leftovers[i]));
    if (git_repository_init(&repository->git, path, true))
        return fail_git(repository, "make the store", err);
    unlink(mark);
    folder_sync(path);
    return 0;
}

/* Opened as bare and in place: no parent folder is searched, and no work tree is ever touched. */
static int open_existing(struct arena *arena, struct repository *repository, const char *path,
                         struct error *err) {
    const char *inner = path_join(arena, path, ".git");
    if (access(path_join(arena, path, "HEAD"), R_OK) && errno == EACCES)
        return fail_system(err, "%s: cannot open the store: %s", repository->name, strerror(EACCES));
    int result = git_repository_open_bare(&repository->git, file_exists(inner) ? inner : path);
    if (result == GIT_ENOTFOUND)
        return fail_input(err, "%s: is not a git repository; a store is one, or an empty or absent folder",
                          repository->name);
    return result ? fail_git(repository, "open the store", err) : 0;
}

int repository_open(struct arena *arena, struct repository *repository, const char *path, enum store_use use,
                    struct error *err) {
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1); /* an upload that succeeded must survive a power cut */
    if (use == STORE_TO_ADD && folder_make(path, err))
        return -1;
    if (use != STORE_TO_READ)
        take_turn(repository, path);
    if (!is_vacant(arena, path))
        return open_existing(arena, repository, path, err);
    return use == STORE_TO_ADD ? make_bare(arena, repository, path, err) : 0;
}

void repository_close(struct repository *repository) {
    git_repository_free(repository->git);
    if (repository->turn_fd >= 0)
        close(repository->turn_fd);
}
