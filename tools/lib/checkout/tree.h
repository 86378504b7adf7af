/* Other commits of a checkout, each in a folder of kernlap's own.
 *
 * A tree is a repository that borrows the checkout's objects, so nothing is ever written to the checkout, and
 * no kill can leave it in another state. A tree is kept and switched from commit to commit. What git ignores
 * stays in it, so that a build redoes only what has changed. */
#ifndef KERNLAP_CHECKOUT_TREE_H
#define KERNLAP_CHECKOUT_TREE_H

#include "base/text.h"

struct tree {
    const char *folder; /* absolute; it is made if need be */
    const char *source; /* the top of the user's checkout */
};

/* Checks out the commit, with its submodules and LFS files. With a NULL commit the tree gets the source's
 * working files instead, as changes on top of its HEAD. */
int tree_switch(struct arena *arena, const struct tree *tree, const char *commit, struct error *err);

/* Removes whatever git does not track, so that the next build starts from nothing. */
int tree_clean(struct arena *arena, const struct tree *tree, struct error *err);

/* Replaces these paths by those of a commit or, if that is NULL, by the source's working files. */
int tree_carry(struct arena *arena, const struct tree *tree, const char *commit, const struct strings *paths,
               struct error *err);

#endif
