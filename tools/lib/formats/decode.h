/* Turns a file as people save it (gzip, UTF-16, a byte-order mark) into UTF-8, a piece at a time. */
#ifndef KERNLAP_FORMATS_DECODE_H
#define KERNLAP_FORMATS_DECODE_H

#include "base/text.h"

/* Beyond this size, gzip data may not grow by more than this factor. Real results grow 5 to 100 times. */
enum { GZIP_FREE_BYTES = 32 << 20, GZIP_MOST_GROWTH = 300 };

/* Takes the next piece, which holds no NUL and may end inside a character. Returns 0 or -1. */
typedef int text_sink(void *context, const char *bytes, size_t length, struct error *err);

/* Their own errors start with the name; a sink's are passed on as they are. The path "-" is standard input.
 */
int decode_file(const char *path, text_sink *sink, void *context, struct error *err);
int decode_bytes(const char *name, const char *bytes, size_t length, text_sink *sink, void *context,
                 struct error *err);

/* The whole text, of at most `limit` bytes. */
int decode_whole_file(struct text *contents, const char *path, size_t limit, struct error *err);

#endif
