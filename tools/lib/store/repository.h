/* The git repository under a store: opening or making it, and moving its refs safely. Private to this folder.
 */
#ifndef KERNLAP_STORE_REPOSITORY_H
#define KERNLAP_STORE_REPOSITORY_H

#include <git2.h>
#include <stdbool.h>

#include "base/text.h"

struct repository {
    const char *name; /* as the user gave it, for messages */
    git_repository *git;
    int turn_fd;
    struct remote *remote; /* NULL for a path */
};

/* For reading, `git` stays NULL if nothing has been stored there yet. For writing, a bare repository is made
 * if need be. */
int repository_open(struct arena *arena, struct repository *repository, const char *path, bool writing,
                    struct error *err);
void repository_close(struct repository *repository);

/* Points `ref` at `commit` if it still points at `expected`, which is zero for an absent ref. Returns 1 if it
 * was moved, 0 if another writer came first, or -1. */
int repository_swap_ref(struct arena *arena, struct repository *repository, const char *ref,
                        const git_oid *expected, const git_oid *commit, struct error *err);

/* Sets `err` from libgit2's last error. */
void repository_error(const struct repository *repository, const char *doing, struct error *err);
#define fail_git(repository, doing, err) (repository_error(repository, doing, err), -1)

#endif
