/* The files that the overview and the rows' pages load. */
#ifndef KERNLAP_SITE_VIEWS_H
#define KERNLAP_SITE_VIEWS_H

#include "judge/match.h"
#include "judge/waiver.h"
#include "site/site_data.h"

struct site_settings {
    const char *title, *repository; /* each may be NULL */
    struct policy policy;
    struct waivers waivers;
};

/* Writes the first file that the page loads, and the pages of cells, those with problems first. */
void overview_write(const struct site_data *data, const struct site_settings *settings);

/* Writes a file for each row, with its competitors, and the history and the changes of each of its metrics.
 */
void row_files_write(const struct site_data *data);

#endif
