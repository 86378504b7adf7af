/* The file behind a pull request's page. */
#ifndef KERNLAP_SITE_PULL_FILES_H
#define KERNLAP_SITE_PULL_FILES_H

#include "model/record.h"
#include "site/folder.h"

/* Returns the name of the gate's conclusion, or NULL if the run has kept no verdicts. */
const char *pull_file_write(struct site_folder *site, const struct record *record, size_t run_number);

#endif
