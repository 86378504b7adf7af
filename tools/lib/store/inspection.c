#include "store/checks.h"

#include <dirent.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

/* A half-written object younger than this may be a live writer's on another host. */
enum { DEEPEST_FOLDER = 64, ABANDONED_SECONDS = 3600 };

static int check_kind(const char *path, mode_t mode, struct error *err) {
    if (S_ISREG(mode) || S_ISDIR(mode))
        return 0;
    return fail_input(err, "%s: is a %s, where a store may have only files and folders", path,
                      S_ISLNK(mode) ? "link" : "pipe, socket or device");
}

static void remove_if_abandoned(const char *path) {
    struct stat found;
    if (text_starts_with(path_name(path), "tmp_object_git2_") && lstat(path, &found) == 0 &&
        time(NULL) - found.st_mtime > ABANDONED_SECONDS)
        unlink(path);
}

/* What cannot be opened is left for libgit2 to report. */
static int check_below(const char *path, int depth, bool tidy, struct error *err) {
    if (depth > DEEPEST_FOLDER)
        return fail_input(err, "folders are nested more than %d deep: %s", DEEPEST_FOLDER, path);
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    struct arena scratch = {0};
    int result = 0;
    for (struct folder_entry entry; result == 0 && folder_next(folder, &entry);) {
        const char *inner = path_join(&scratch, path, entry.name);
        result = S_ISDIR(entry.kind) ? check_below(inner, depth + 1, false, err)
                                     : check_kind(inner, entry.kind, err);
        if (tidy)
            remove_if_abandoned(inner);
    }
    closedir(folder);
    arena_free(&scratch);
    return result;
}

int inspect_for_reading(const char *git_folder, struct error *err) {
    static const char *const names[] = {"HEAD", "config",       "packed-refs", "commondir",
                                        "refs", "objects/info", "objects/pack"};
    struct arena scratch = {0};
    struct stat found;
    int result = 0;
    for (size_t i = 0; result == 0 && i < COUNT_OF(names); i++) {
        const char *path = path_join(&scratch, git_folder, names[i]);
        if (stat(path, &found) == 0)
            result = check_kind(path, found.st_mode, err) ? -1 : check_below(path, 0, false, err);
    }
    arena_free(&scratch);
    return result;
}

int inspect_for_writing(const char *git_folder, struct error *err) {
    static const char *const names[] = {"HEAD", "config", "packed-refs", "refs", "logs", "objects"};
    struct arena scratch = {0};
    struct stat found;
    int result = 0;
    if (lstat(path_join(&scratch, git_folder, "commondir"), &found) == 0)
        result =
            fail_input(err, "%s: its \"commondir\" leads to another repository; name that one", git_folder);
    for (size_t i = 0; result == 0 && i < COUNT_OF(names); i++) {
        const char *path = path_join(&scratch, git_folder, names[i]);
        if (lstat(path, &found) == 0)
            result = check_kind(path, found.st_mode, err)
                         ? -1
                         : check_below(path, 0, text_equal(names[i], "objects"), err);
    }
    arena_free(&scratch);
    return result;
}
