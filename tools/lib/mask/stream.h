/* Masks a text that arrives in pieces. The result does not depend on where the pieces end. */
#ifndef KERNLAP_MASK_STREAM_H
#define KERNLAP_MASK_STREAM_H

#include "base/text.h"
#include "mask/masker.h"
#include "mask/quoting.h"

enum mask_style {
    MASK_PROSE,  /* logs and reasons: every secret becomes *** */
    MASK_NAME,   /* only those that are sure do */
    MASK_DATA,   /* the same, but JSON and CSV stay valid, and a JSON "reason" is prose */
    MASK_BINARY, /* each byte of a sure secret becomes a star, so that offsets stay right */
};

/* Start with `{.masker = masker, .style = style}`. */
struct mask_stream {
    const struct masker *masker;
    enum mask_style style;
    size_t hidden; /* how many secrets so far */

    struct arena arena;
    struct text window, output;
    size_t searched, written; /* how much of the window */
    struct spans spans;
    struct quoting quoting;
    size_t keys_hidden;
    bool in_stars; /* the output ends in stars of ours */
};

/* Returns what can now be passed on, which is valid until the next call. An unfinished line is held back,
 * or of a very long one its last few kilobytes. */
const struct text *mask_stream_add(struct mask_stream *stream, const char *bytes, size_t length);

/* Returns what was held back. The start of a secret that the text ends in is masked too. */
const struct text *mask_stream_end(struct mask_stream *stream);

/* Afterwards it can take a new text. */
void mask_stream_free(struct mask_stream *stream);

/* For a text that is whole. NULL stays NULL. Mask before shortening, which could cut a secret in two. */
const char *mask_text(struct arena *arena, const struct masker *masker, enum mask_style style,
                      const char *text);

#endif
