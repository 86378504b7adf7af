/* The rows file, kernlap's interchange format: one JSON line for each metric of each row. */
#ifndef KERNLAP_MODEL_ROWS_FILE_H
#define KERNLAP_MODEL_ROWS_FILE_H

#include "model/record.h"

const char *rows_file_of_record(struct arena *arena, const struct record *record);

#endif
