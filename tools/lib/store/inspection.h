/* libgit2 follows links and waits on pipes, and a store may have come out of a stranger's archive. So its
 * folder is looked over first. Private to this folder. */
#ifndef KERNLAP_STORE_INSPECTION_H
#define KERNLAP_STORE_INSPECTION_H

#include "base/error.h"

/* Takes no longer as the store ages: it passes over the loose objects. */
int inspect_for_reading(const char *git_folder, struct error *err);

/* Refuses whatever would lead a write out of the folder, and removes what killed writers left among the
 * objects. */
int inspect_for_writing(const char *git_folder, struct error *err);

#endif
