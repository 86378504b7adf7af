/* Whole files and folders. Failing to read is bad input; failing to write is an infrastructure fault. */
#ifndef KERNLAP_BASE_FILE_H
#define KERNLAP_BASE_FILE_H

#include <dirent.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "base/text.h"

/* Reads a file or pipe of at most `limit` bytes into an empty text, to which only text_add_bulk may add. */
int file_read(struct text *contents, const char *path, size_t limit, struct error *err);

/* Writes everything, or returns -1 with errno set. */
int file_write_all(int fd, const void *bytes, size_t length);

bool file_exists(const char *path);
bool file_is_same(const char *a, const char *b);
bool file_is_one(const struct stat *a, const struct stat *b);

/* Makes the folder and its parents, where they are missing. */
int folder_make(const char *path, struct error *err);

/* Removes a folder and all that is in it, as far as it can. Links are not followed. */
void folder_remove(const char *path);

/* Makes a new entry of the folder survive a power cut, where the file system can. */
void folder_sync(const char *path);

/* Waits until no other process has locked the folder, where the file system can tell. Closing the result,
 * unless it is -1, unlocks it. */
int folder_lock(const char *path);

struct folder_entry {
    const char *name; /* valid until the next */
    mode_t kind;      /* for S_ISDIR and its like; a link is not followed */
};

/* Passes over "." and "..". Returns false at the end. */
bool folder_next(DIR *folder, struct folder_entry *next);

/* The paths of the regular files with this name, at any depth, sorted. Links below `root` are not followed.
 */
int folder_find(struct arena *arena, struct strings *paths, const char *root, const char *name,
                struct error *err);

const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_folder(struct arena *arena, const char *path);
const char *path_name(const char *path);

/* A pattern for glob that matches only this path. */
const char *path_as_pattern(struct arena *arena, const char *path);
struct strings paths_matching(struct arena *arena, const char *pattern);

#endif
