/* libgit2 1.5 opens a bare repository of any format, and then writes refs or objects that git ignores and
 * later deletes. So the format is checked first. Private to this folder. */
#ifndef KERNLAP_STORE_EXTENSIONS_H
#define KERNLAP_STORE_EXTENSIONS_H

#include "store/repository.h"

/* Refuses a repository that has an extension which is not known to be harmless. */
int extensions_check(const struct repository *repository, const char *git_folder, struct error *err);

/* The error for a repository that has `feature`, such as "object-format=sha256". It is worth -1. */
int extensions_refuse(const struct repository *repository, const char *feature, struct error *err);

#endif
