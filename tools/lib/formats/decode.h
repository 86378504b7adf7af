/* The one way in for a file as people save it: gzipped, in UTF-16, or with a byte-order mark. It comes out as
 * UTF-8, a piece at a time. */
#ifndef KERNLAP_FORMATS_DECODE_H
#define KERNLAP_FORMATS_DECODE_H

#include "base/text.h"

enum encoding { ENCODING_UTF_8, ENCODING_UTF_16_LITTLE, ENCODING_UTF_16_BIG };

struct source {
    const char *path; /* "-" is standard input */
    const char *name; /* what messages call it */

    /* These are optional. */
    enum encoding encoding; /* unless a byte-order mark says otherwise */
    bool may_grow_freely;   /* its reader keeps none of the text, so a gzip bomb does no harm */
    bool may_hold_nul;      /* its reader can pass over damaged text */
    unsigned piece_bytes;   /* an even number, and at least 4 */
};

/* Takes the next piece, which may end inside a character, and holds no NUL unless the source may. Returns 0
 * to go on. */
typedef int text_sink(void *context, const char *bytes, size_t length, struct error *err);

/* Its own errors start with the source's name. What a sink returns is passed on as it is. */
int decode_file(const struct source *source, text_sink *sink, void *context, struct error *err);

/* The whole text, of at most `limit` bytes. */
int decode_whole_file(struct text *contents, const char *path, size_t limit, struct error *err);

#endif
