/* A temporary file or folder that the next one of its name clears away, if its maker was killed. */
#ifndef KERNLAP_BASE_DRAFT_H
#define KERNLAP_BASE_DRAFT_H

#include <stdbool.h>

#include "base/file.h"

enum draft_kind { DRAFT_FILE, DRAFT_FOLDER };

struct draft {
    const char *path;
    int fd; /* holds the lock that shows it to be in use: close it only once `path` is renamed or removed */
};

/* Makes STEM-0, or the first of STEM-1 and so on that is free. Returns 0 or an errno. */
int draft_make(struct arena *arena, struct draft *draft, const char *stem, enum draft_kind kind);

/* Removes the draft at `path`, unless a process holds it. Returns whether anything had the name. */
bool draft_remove_if_abandoned(const char *path, enum draft_kind kind);

/* Writes by way of a draft, so that readers see the old file or the whole new one. Missing folders are made.
 */
int file_replace(const char *path, const char *bytes, size_t length, struct error *err);

#endif
