/* Checking, moving and removing the refs of a store at a path, beside other writers and git itself. Private
 * to this folder. */
#ifndef KERNLAP_STORE_LOCAL_REFS_H
#define KERNLAP_STORE_LOCAL_REFS_H

#include "store/repository.h"

/* Points `ref` at `commit` if it still points at `expected`. Zero, for either, is an absent ref. Returns 1 if
 * it was moved, 0 if another writer came first, or -1. */
int local_swap_ref(struct repository *repository, const char *ref, const git_oid *expected,
                   const git_oid *commit, struct error *err);

/* A writer that is killed just after moving or removing a ref leaves a lock that none may ever ask for. */
void local_clear_old_locks(struct arena *arena, const struct repository *repository, const char *pattern);

/* Fails if a ref that matches is damaged. libgit2 would leave it out of a list without a word. */
int local_check_refs(struct arena *arena, struct repository *repository, const char *pattern,
                     struct error *err);

#endif
