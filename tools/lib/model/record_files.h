/* A run as the files that the store keeps of it. Rows stand apart, so that planning never reads them. */
#ifndef KERNLAP_MODEL_RECORD_FILES_H
#define KERNLAP_MODEL_RECORD_FILES_H

#include "model/record.h"

enum { RECORD_RUN, RECORD_UNITS, RECORD_ROWS, RECORD_FILES };

extern const char *const record_file_names[RECORD_FILES];

void record_files_write(struct arena *arena, struct text files[RECORD_FILES], const struct record *record);

/* The rows may be left empty by a reader that does not need them. */
int record_files_read(struct arena *arena, struct record *record, const struct text files[RECORD_FILES],
                      struct error *err);

/* The file that names the store's format and version. */
struct text record_files_format(struct arena *arena);
int record_files_check_format(const struct text *file, struct error *err);

#endif
