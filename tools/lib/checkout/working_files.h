/* What a checkout's working files have that its HEAD has not. Private to this folder. */
#ifndef KERNLAP_CHECKOUT_WORKING_FILES_H
#define KERNLAP_CHECKOUT_WORKING_FILES_H

#include "base/text.h"

/* The untracked files that may be source: not ignored, compiled, in a build folder or another repository. */
struct strings untracked_sources(struct arena *arena, const char *checkout);

/* Some files of a folder, and their dates at one moment. */
struct dated_file {
    const char *path;
    long long nanoseconds; /* 0 if it is not there */
};

struct dated_files {
    LIST_OF(struct dated_file);
};

struct dated_files dates_read(struct arena *arena, const char *folder, const struct strings *paths);

/* An untracked file may be the stale product of a build, and a fresh copy of it would look up to date. So if
 * one of `untracked` has been written to `copy` since those dates were read, the files that are newer than it
 * in `checkout` are made newer in `copy` too. */
void dates_keep_order(struct arena *arena, const char *copy, const char *checkout,
                      const struct dated_files *untracked);

#endif
