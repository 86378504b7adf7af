/* Copies files with their secrets masked, in bounded memory. A copy appears whole or not at all. */
#ifndef KERNLAP_MASK_COPY_H
#define KERNLAP_MASK_COPY_H

#include "mask/stream.h"

struct copying {
    const struct masker *masker;
    bool (*must_stop)(void *context); /* asked between blocks; may be NULL */
    void *context;
    bool stopped; /* it said so, and the call failed for that reason */
};

/* `style` is for a file of text. One that is gzipped stays so, and one in UTF-16 becomes UTF-8 if it holds a
 * secret. A file without secrets is copied byte for byte. Failing to read is bad input, and failing to write
 * is an infrastructure fault. */
int mask_copy_file(struct copying *copying, const char *from, const char *to, enum mask_style style,
                   struct error *err);

/* The same for a folder, whose names are masked too, and made fit for an artifact. A link to a file becomes a
 * copy, because an upload would follow it to what is not masked. What cannot be read gets a warning. Files
 * that are there already stay, so a second call finishes what the first left. Nothing happens if `from` is
 * absent. */
int mask_copy_folder(struct arena *arena, struct copying *copying, const char *from, const char *to,
                     struct strings *warnings, struct error *err);

/* Whether a file that starts with these bytes is gzipped or in UTF-16, so that a stream cannot mask it. */
bool mask_needs_decoding(const char *start, size_t length);

#endif
