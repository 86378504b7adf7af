/* libgit2 follows links and waits on pipes, and a store may have come out of a stranger's archive. So its
 * folder is looked over first. Private to this folder. */
#ifndef KERNLAP_STORE_CHECKS_H
#define KERNLAP_STORE_CHECKS_H

#include "store/repository.h"

/* Takes no longer as the store ages: it passes over the loose objects. */
int inspect_for_reading(const char *git_folder, struct error *err);

/* Refuses whatever would lead a write out of the folder, and removes what killed writers left among the
 * objects. */
int inspect_for_writing(const char *git_folder, struct error *err);

/* libgit2 1.5 opens a bare repository of any format, and then writes refs or objects that git ignores and
 * later deletes. So this refuses a repository that has an extension which is not known to be harmless. */
int extensions_check(const struct repository *repository, const char *git_folder, struct error *err);

/* The error for a repository that has `feature`, such as "object-format=sha256". It is worth -1. */
int extensions_refuse(const struct repository *repository, const char *feature, struct error *err);

#endif
