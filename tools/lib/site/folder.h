/* The site's folder. The data is written beside the old, and swapped in whole. */
#ifndef KERNLAP_SITE_FOLDER_H
#define KERNLAP_SITE_FOLDER_H

#include "base/text.h"

struct site_folder {
    const char *root, *staging;
    const char *build;  /* in every data file, so that a page never mixes two builds */
    struct error fault; /* the first; after it nothing more is written */
    bool failed;
    int turn_fd; /* builds into one folder take turns */
};

/* Refuses a folder that holds someone else's page or data. site_folder_close must follow if this succeeds. */
int site_folder_open(struct arena *arena, struct site_folder *site, const char *root, struct error *err);

/* Whether the site that is about to be replaced shows any run. */
bool site_folder_has_runs(struct arena *arena, const struct site_folder *site);

/* Writes data/NAME.js, a script that hands the JSON to the page: a page on a disk may not fetch. */
void site_folder_write(struct site_folder *site, const char *name, const struct text *json);

/* With `result` 0, publishes the data and the page. Otherwise it leaves the old site as it was, and returns
 * -1. */
int site_folder_close(struct arena *arena, struct site_folder *site, int result, struct error *err);

#endif
