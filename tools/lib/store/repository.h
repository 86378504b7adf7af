/* The git repository under a store: opening or making it, and its objects. Private to this folder. */
#ifndef KERNLAP_STORE_REPOSITORY_H
#define KERNLAP_STORE_REPOSITORY_H

#include <git2.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/text.h"

struct repository {
    const char *name; /* as the user gave it, for messages */
    git_repository *git;
    int turn_fd;
    mode_t lifted_mask;    /* the bits that are out of the umask while it is open */
    double longest_stall;  /* 0 unless it is open at a path */
    struct remote *remote; /* NULL for a path */
};

enum store_use { STORE_TO_READ, STORE_TO_CHANGE, STORE_TO_ADD };

/* The path that a store's location names, or NULL if it is behind a URL. */
const char *repository_path_of(const char *location);

/* If nothing has been stored there yet, a bare repository is made to add to; for other uses `git` stays NULL.
 */
int repository_open(struct arena *arena, struct repository *repository, const char *path, enum store_use use,
                    struct error *err);
void repository_close(struct repository *repository);

/* While a store at a path is open, a system call that blocks for long is broken off: its config or alternates
 * may name a pipe. Turn that off round other work, and on again after each step of a long one. */
void repository_watch(const struct repository *repository, bool on);

const char *repository_last_error(void);

/* Sets `err` from libgit2's last error. */
void repository_error(const struct repository *repository, const char *doing, struct error *err);
#define fail_git(repository, doing, err) (repository_error(repository, doing, err), -1)

/* A store's git objects, within limits of size and depth. Each returns libgit2's code. */

enum { LARGEST_FILE = 1 << 30 };

/* The object of that name in the tree or commit `root`. */
int object_look_up(git_object **found, struct repository *repository, const git_oid *root, const char *name,
                   git_object_t type);
int object_insert_file(git_treebuilder *builder, struct repository *repository, const char *name,
                       const struct text *contents);

/* A push walks the trees of every commit that both ends have, by a recursion with no limit. */
int object_check_depth(struct repository *repository, const git_oid *commit);

#endif
