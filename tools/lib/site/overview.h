/* The files that the overview loads. */
#ifndef KERNLAP_SITE_OVERVIEW_H
#define KERNLAP_SITE_OVERVIEW_H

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

#endif
