#include "run/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

#define SPOOL_VARIABLE "KERNLAP_SPOOL"

static const char *chosen_parent(void) {
    const char *own = getenv(SPOOL_VARIABLE), *temporary = getenv("TMPDIR");
    if (own && *own)
        return own;
    return temporary && *temporary ? temporary : "/tmp";
}

/* Without links, and with a slash at its end. NULL leaves the cause in errno. */
static const char *real_folder(struct arena *arena, const char *path) {
    char *real = realpath(path, NULL);
    if (!real)
        return NULL;
    const char *folder = path_join(arena, real, "");
    free(real);
    return folder;
}

static int refuse_parent(const char *parent, int cause, struct error *err) {
    return fail_system(err,
                       "%s: cannot make a private folder there: %s; " SPOOL_VARIABLE " names another place",
                       parent, strerror(cause));
}

int spool_open(struct arena *arena, struct spool *spool, const char *results, struct error *err) {
    const char *published = real_folder(arena, results);
    const char *parent = real_folder(arena, chosen_parent());
    if (!parent)
        return refuse_parent(chosen_parent(), errno, err);
    if (published && text_starts_with(parent, published))
        return fail_input(err,
                          "%s is inside --out, and would hold what is not masked yet; set " SPOOL_VARIABLE
                          " to a folder outside it",
                          chosen_parent());

    /* Hosts that share a folder may not see each other's locks, so the name has the host's in it. */
    struct utsname host = {0};
    uname(&host);
    const char *stem = arena_printf(arena, "%s.kernlap-spool-%s-%u", parent,
                                    text_slug(arena, host.nodename, sizeof host.nodename), geteuid());
    struct strings earlier = paths_matching(arena, arena_printf(arena, "%s-*", path_as_pattern(arena, stem)));
    EACH (path, &earlier)
        if (!strchr(*path + strlen(stem) + 1, '-')) /* or it is of a host whose name starts like ours */
            draft_remove_if_abandoned(*path, DRAFT_FOLDER);
    spool->owner = getpid();
    int cause = draft_make(arena, &spool->draft, stem, DRAFT_FOLDER);
    if (cause)
        return refuse_parent(chosen_parent(), cause, err);

    /* The draft's name is used again, and a container that outlived a killed job may still write to it. */
    spool->folder = path_join(arena, spool->draft.path, hash_text(arena, hash_unique()));
    if (folder_make(spool->folder, err) == 0)
        return 0;
    spool_leave(spool);
    return -1;
}

void spool_leave(const struct spool *spool) {
    /* Where the file system has no locks, no draft ever counts as abandoned. */
    bool has_locks = flock(spool->draft.fd, LOCK_EX | LOCK_NB) == 0;
    close(spool->draft.fd);
    if (has_locks)
        draft_remove_if_abandoned(spool->draft.path, DRAFT_FOLDER);
    else if (getpid() == spool->owner)
        folder_remove(spool->draft.path);
}
