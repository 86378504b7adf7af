/* A file for each row, with the history of each of its metrics as the gate saw it. */
#ifndef KERNLAP_SITE_ROW_FILES_H
#define KERNLAP_SITE_ROW_FILES_H

#include "judge/match.h"
#include "site/survey.h"

void row_files_write(const struct survey *survey, const struct policy *policy);

#endif
