/* The incidents, as stories: a line for each in a list, and a file for each one's page. */
#ifndef KERNLAP_SITE_INCIDENT_FILES_H
#define KERNLAP_SITE_INCIDENT_FILES_H

#include "site/overview_cells.h"

/* Also gives the overview's `index` the counts, and the newest open stories in short. */
void incident_files_write(const struct site_data *data, const struct overview_cells *cells, json_t *index);

#endif
