/* The two trees, in a project's cache, in which its commits are built and measured against each other. */
#ifndef KERNLAP_RUN_SIDE_TREES_H
#define KERNLAP_RUN_SIDE_TREES_H

#include "checkout/project.h"
#include "checkout/tree.h"
#include "run/sides.h"

/* Both paths have one length, as a path that is compiled in can move the code after it. */
struct tree side_tree(struct arena *arena, const struct project *project, enum side side);

/* Its `folder` is the one of the tree that the user is in. */
struct side_options side_tree_options(struct arena *arena, const struct project *project, enum side side);

/* Gives the tree a commit's copy of these paths, which are relative to where commands start. With a NULL
 * commit they are the working files'. */
int side_tree_carry(struct arena *arena, const struct project *project, enum side side, const char *commit,
                    const struct strings *paths, struct error *err);

/* Removes what the tree has built if `always` is set, or if it was built by other setups than these. */
int side_tree_clean(struct arena *arena, const struct project *project, enum side side,
                    const struct fixtures *fixtures, bool always, struct error *err);

/* The first word or variable of the plan with a path into the user's checkout, or NULL. With such a path both
 * sides would measure that checkout. */
const char *plan_path_into_checkout(struct arena *arena, const struct project *project,
                                    const struct plan *plan);

#endif
