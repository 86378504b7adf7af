#include "flow/project.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/hash.h"
#include "base/program.h"

/* In each cache folder, a file that names the project which it is for. */
#define OWNER_FILE "project"

static const char *own_folder(struct arena *arena, const char *variable, const char *below_home,
                              const char *top) {
    const char *chosen = getenv(variable), *home = getenv("HOME");
    if (!(chosen && *chosen == '/') && !(home && *home == '/'))
        return NULL;
    const char *root = chosen && *chosen == '/' ? chosen : path_join(arena, home, below_home);
    return arena_printf(arena, "%s/kernlap/%s-%.8s", root, text_slug(arena, path_name(top), 40),
                        hash_text(arena, hash_mix(hash_add(HASH_START, top))));
}

int project_find(struct arena *arena, struct project *project, struct error *err) {
    char here[PATH_MAX];
    if (!realpath(".", here))
        return fail_system(err, "cannot tell which folder this is: %s", strerror(errno));
    *project = (struct project){.checkout = checkout_read(arena, here)};
    project->top = project->checkout.top ? project->checkout.top : arena_copy(arena, here);
    project->below = arena_copy(arena, here + strlen(project->top));
    project->data = own_folder(arena, "XDG_DATA_HOME", ".local/share", project->top);
    project->cache = own_folder(arena, "XDG_CACHE_HOME", ".cache", project->top);
    if (!project->data || !project->cache)
        return fail_input(err, "there is no home folder to keep results in; set $HOME");
    return 0;
}

int project_choose_suites(struct arena *arena, struct project *project, struct strings *suites,
                          struct error *err) {
    EACH (suite, suites)
        if (!file_exists(*suite))
            return fail_input(
                err, "there is no suite \"%s\"; `kernlap init -- COMMAND` writes one for a command", *suite);
    if (suites->count)
        return 0;
    if (!file_exists(path_join(arena, project->top, DEFAULT_SUITE)))
        return fail_input(err,
                          "there is no %s in %s; write one with `kernlap init -- COMMAND`, or name a suite",
                          DEFAULT_SUITE, project->top);
    if (chdir(project->top))
        return fail_system(err, "%s: %s", project->top, strerror(errno));
    project->below = "";
    LIST_PUSH(arena, suites, DEFAULT_SUITE);
    return 0;
}

const char *project_absolute(struct arena *arena, const struct project *project, const char *path) {
    return !path || *path == '/' ? path : arena_printf(arena, "%s%s/%s", project->top, project->below, path);
}

struct store_address project_store(struct arena *arena, const struct project *project,
                                   struct store_address given) {
    if (!given.location)
        given.location = path_join(arena, project->data, "store");
    else if (store_is_path(&given))
        given.location = project_absolute(arena, project, given.location);
    return given;
}

const char *project_waivers(struct arena *arena, const struct project *project, const char *given) {
    const char *usual = path_join(arena, project->top, DEFAULT_WAIVERS);
    return given ? project_absolute(arena, project, given) : file_exists(usual) ? usual : NULL;
}

static void remove_orphaned_caches(struct arena *arena, const struct project *project) {
    const char *pattern =
        path_join(arena, path_as_pattern(arena, path_folder(arena, project->cache)), "*/" OWNER_FILE);
    struct strings notes = paths_matching(arena, pattern);
    EACH (note, &notes) {
        struct text owner = {.arena = arena};
        if (file_read(&owner, *note, PATH_MAX, &(struct error){0}) == 0 && !file_exists(text_string(&owner)))
            folder_remove(path_folder(arena, *note));
    }
}

int project_take_cache(struct arena *arena, const struct project *project, struct error *err) {
    if (file_replace(path_join(arena, project->cache, OWNER_FILE), project->top, strlen(project->top), err))
        return -1;
    remove_orphaned_caches(arena, project);
    int lock = open(project->cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return fail_system(err, "%s: %s", project->cache, strerror(errno));
    if (flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        say("waiting: another kernlap command is building this project's commits");
        flock(lock, LOCK_EX);
    }
    return lock;
}
