/* A store's git objects, within limits of size and depth. Each returns libgit2's code. Private to this
 * folder. */
#ifndef KERNLAP_STORE_OBJECTS_H
#define KERNLAP_STORE_OBJECTS_H

#include "store/repository.h"

/* The object of that name in the tree or commit `root`. */
int object_look_up(git_object **found, struct repository *repository, const git_oid *root, const char *name,
                   git_object_t type);
int object_insert_file(git_treebuilder *builder, struct repository *repository, const char *name,
                       const struct text *contents);

/* A push walks the trees of every commit that both ends have, by a recursion with no limit. */
int object_check_depth(struct repository *repository, const git_oid *commit);

#endif
