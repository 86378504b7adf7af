#include "store/repository.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/draft.h"
#include "net/transfer.h"
#include "net/url.h"
#include "store/checks.h"

#define LONGEST_STALL 10.0

/* Present while a repository is being made, so that one cut short is finished and not taken for a stranger's.
 */
#define UNFINISHED_MARK "kernlap-unfinished"

const char *repository_last_error(void) {
    const git_error *last = git_error_last();
    return last && last->message ? last->message : "libgit2 gave no reason";
}

void repository_error(const struct repository *repository, const char *doing, struct error *err) {
    const char *cause = repository_last_error();
    error_set(err, EXIT_INFRASTRUCTURE, "%s: cannot %s: %s%s", repository->name, doing, cause,
              strstr(cause, strerror(EINTR)) ? "; it did not answer, and may be a pipe" : "");
}

const char *repository_path_of(const char *location) {
    if (strncasecmp(location, "file://", strlen("file://")) == 0)
        return location + strlen("file://");
    return url_is_remote(location) ? NULL : location;
}

static bool is_vacant(struct arena *arena, const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT;
    bool empty = true;
    for (struct folder_entry entry; folder_next(folder, &entry);)
        empty &= text_equal(entry.name, "lost+found");
    closedir(folder);
    return empty || file_exists(path_join(arena, path, UNFINISHED_MARK));
}

/* Each step may be repeated, and none replaces anything. git_repository_init cannot finish what it was killed
 * in. */
static int make_bare(struct arena *arena, const char *path, struct error *err) {
    static const char *const folders[] = {"objects/info", "objects/pack", "refs/heads", "refs/tags"};
    static const char *const files[][2] = {
        {"config", "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"},
        {"HEAD", "ref: refs/heads/master\n"}};
    const char *mark = path_join(arena, path, UNFINISHED_MARK);
    int fd = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno != EEXIST)
        return fail_system(err, "%s: cannot make the store: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (folder_make(path_join(arena, path, folders[i]), err))
            return -1;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *file = path_join(arena, path, files[i][0]);
        if (!file_exists(file) && file_replace(file, files[i][1], strlen(files[i][1]), err))
            return -1;
    }
    if (unlink(mark) && errno != ENOENT)
        return fail_system(err, "%s: cannot remove: %s", mark, strerror(errno));
    folder_sync(path);
    return 0;
}

static int inspect(const char *git_folder, enum store_use use, struct error *err) {
    struct stat found;
    bool is_dot_git = text_equal(path_name(git_folder), ".git") && lstat(git_folder, &found) == 0;
    if (is_dot_git && S_ISREG(found.st_mode))
        return fail_input(err,
                          "%s: is a file, as in a worktree or submodule; name the folder that "
                          "\"git rev-parse --git-common-dir\" prints there",
                          git_folder);
    if (use == STORE_TO_READ)
        return inspect_for_reading(git_folder, err);
    if (is_dot_git && S_ISLNK(found.st_mode))
        return fail_input(err, "%s: is a link; name the repository that it leads to", git_folder);
    return inspect_for_writing(git_folder, err);
}

/* What core.sharedRepository grants to others, whatever the umask. */
static mode_t permissions_named(const char *setting) {
    int shared = false;
    if (text_equal(setting, "all") || text_equal(setting, "world") || text_equal(setting, "everybody") ||
        text_equal(setting, "2"))
        return S_IRWXG | S_IROTH | S_IXOTH;
    if (setting[0] == '0') {
        mode_t of_files = (mode_t)strtoul(setting, NULL, 8) & (S_IRWXG | S_IRWXO);
        return of_files | (of_files & (S_IRGRP | S_IROTH)) >> 2; /* who may read a folder may enter it */
    }
    return text_equal(setting, "group") || (git_config_parse_bool(&shared, setting) == 0 && shared) ? S_IRWXG
                                                                                                    : 0;
}

/* libgit2 passes over that setting, so the folders that one user's upload made would shut the next user out.
 */
static void share_new_files(struct repository *repository) {
    git_config *config = NULL;
    git_buf setting = {0};
    if (git_repository_config(&config, repository->git) == 0 &&
        git_config_get_string_buf(&setting, config, "core.sharedRepository") == 0) {
        mode_t mask = umask(0);
        repository->lifted_mask = mask & permissions_named(setting.ptr);
        umask(mask & ~repository->lifted_mask);
    }
    git_buf_dispose(&setting);
    git_config_free(config);
}

/* Opened as bare and in place: no parent folder is searched, and no work tree is ever touched. */
static int open_existing(struct arena *arena, struct repository *repository, const char *git_folder,
                         struct error *err) {
    if (access(path_join(arena, git_folder, "HEAD"), R_OK) && errno == EACCES)
        return fail_system(err, "%s: cannot open the store: %s", repository->name, strerror(EACCES));
    double timeout;
    repository->longest_stall =
        network_timeout(&timeout, &(struct error){0}) ? LONGEST_STALL : fmin(timeout, LONGEST_STALL);
    repository_watch(repository, true);
    if (extensions_check(repository, git_folder, err))
        return -1;
    int result = git_repository_open_bare(&repository->git, git_folder);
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
    /* Writers on one host take turns, which spares them retries. Without, local_swap_ref still keeps every
     * upload. */
    if (use != STORE_TO_READ)
        repository->turn_fd = folder_lock(path);
    bool vacant = is_vacant(arena, path);
    if (vacant && use != STORE_TO_ADD)
        return 0;
    const char *inner = path_join(arena, path, ".git");
    const char *git_folder = file_exists(inner) ? inner : path;
    if (inspect(git_folder, use, err) || (vacant && (inspect(path, use, err) || make_bare(arena, path, err))))
        return -1;
    if (open_existing(arena, repository, git_folder, err))
        return -1;
    if (use != STORE_TO_READ)
        share_new_files(repository);
    return 0;
}

void repository_watch(const struct repository *repository, bool on) {
    if (repository->longest_stall > 0)
        watchdog_stop();
    if (repository->longest_stall > 0 && on)
        watchdog_start(repository->longest_stall);
}

void repository_close(struct repository *repository) {
    git_repository_free(repository->git);
    repository_watch(repository, false);
    if (repository->lifted_mask)
        umask(umask(0) | repository->lifted_mask);
    if (repository->turn_fd >= 0)
        close(repository->turn_fd);
}
