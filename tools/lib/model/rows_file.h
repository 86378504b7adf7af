/* The rows file, kernlap's interchange format: one JSON line for each metric of each row. */
#ifndef KERNLAP_MODEL_ROWS_FILE_H
#define KERNLAP_MODEL_ROWS_FILE_H

#include <stdio.h>

#include "model/record.h"

/* Prints the files in the clean form. If any line is bad, nothing is printed. */
int rows_files_print(struct arena *arena, FILE *out, const struct strings *paths, struct error *err);
const char *rows_file_of_record(struct arena *arena, const struct record *record);

/* Groups a file's lines into runs: by `run` and `commit`, or else by `date` and `commit`. Each gets an id and
 * a date. */
int rows_file_import(struct arena *arena, struct records *runs, const char *path, struct error *err);

#endif
