/* A file for each row, with the history of each of its metrics as the gate saw it. */
#ifndef KERNLAP_SITE_ROW_FILES_H
#define KERNLAP_SITE_ROW_FILES_H

#include "judge/match.h"
#include "site/site_data.h"

void row_files_write(const struct site_data *data, const struct policy *policy);

#endif
