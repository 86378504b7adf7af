#include "checkout/project.h"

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

static int locate(struct arena *arena, struct project *project, struct error *err) {
    char here[PATH_MAX];
    if (!realpath(".", here))
        return fail_system(err, "cannot tell which folder this is: %s", strerror(errno));
    *project = (struct project){.checkout = checkout_read(arena, here)};
    project->top = project->checkout.top ? project->checkout.top : arena_copy(arena, here);
    project->below = arena_copy(arena, here + strlen(project->top));
    return 0;
}

int project_find_for_job(struct arena *arena, struct project *project, const char *root, struct error *err) {
    if (locate(arena, project, err))
        return -1;
    project->data = project->cache = path_join(arena, root, "kernlap-trees/job");
    return 0;
}

int project_find(struct arena *arena, struct project *project, struct error *err) {
    if (locate(arena, project, err))
        return -1;
    project->data = own_folder(arena, "XDG_DATA_HOME", ".local/share", project->top);
    project->cache = own_folder(arena, "XDG_CACHE_HOME", ".cache", project->top);
    if (!project->data || !project->cache)
        return fail_input(err, "there is no home folder to keep results in; set $HOME");
    return 0;
}

const char *project_absolute(struct arena *arena, const struct project *project, const char *path) {
    return !path || *path == '/' ? path : arena_printf(arena, "%s%s/%s", project->top, project->below, path);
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
