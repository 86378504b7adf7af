/* What git can tell a bisection: the commits to search, and what a culprit changed. */
#ifndef KERNLAP_CHECKOUT_COMMITS_H
#define KERNLAP_CHECKOUT_COMMITS_H

#include "model/evidence.h"

/* The line of commits from `good` to `bad`, oldest first. It follows each commit's first parent, or the first
 * that leads to `good`. It is empty unless the checkout shows `bad` to descend from `good`. */
struct strings commits_between(struct arena *arena, const char *top, const char *good, const char *bad);

/* A workflow checks out one commit. This gets the others from its remote, or warns that it cannot. */
void commits_fetch_ancestors(struct arena *arena, const char *top, const char *commit);

/* Sets the culprit's subject, author and files, and its handle and pull request where the commit tells them.
 */
void commits_describe(struct arena *arena, const char *top, struct culprit *culprit);

#endif
