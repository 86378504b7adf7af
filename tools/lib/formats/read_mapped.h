/* Reads a file through the user's mapping, or through one of a preset's. */
#ifndef KERNLAP_FORMATS_READ_MAPPED_H
#define KERNLAP_FORMATS_READ_MAPPED_H

#include "formats/mapping.h"

bool mapping_fits_document(const struct mapping *mapping, json_t *document);

/* `documents` is an array of those that the file holds. */
int read_mapped_documents(struct reading *reading, const struct mapping *mapping, const json_t *documents,
                          struct error *err);

/* The mapping whose table or text this is, or NULL. Where the format was named, it needs no signature. */
const struct mapping *mapping_for_text(struct reading *reading, const struct reader *reader, const char *text,
                                       bool is_named);

int read_mapped_text(struct reading *reading, const struct mapping *mapping, const char *text,
                     struct error *err);

#endif
