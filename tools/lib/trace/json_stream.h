/* Feeds a trace of any size, gzipped or not, to yajl's callbacks. yajl stops at the first fault. So the
 * stream holds the text of the current event, mends it or passes over it, and goes on with a new parser. */
#ifndef KERNLAP_TRACE_JSON_STREAM_H
#define KERNLAP_TRACE_JSON_STREAM_H

#include <yajl/yajl_parse.h>

#include "base/text.h"

enum trace_part {
    PART_OUTSIDE, /* before and after the outermost value */
    PART_MEMBER,  /* of the outermost object, but for the events */
    PART_BETWEEN_EVENTS,
    PART_EVENT,
};

struct stream_damage {
    size_t mended_events;
    size_t skips, skipped_bytes;
    size_t first_line;
};

/* Set the first four members. */
struct json_stream {
    const char *path;
    const yajl_callbacks *callbacks;
    void *context;
    void (*restart)(void *context); /* says that the next token starts a document again */

    size_t tokens; /* the callbacks count these up, which shows that the text is moving on */
    struct stream_damage damage;

    yajl_handle parser;
    enum trace_part part;
    bool has_events, is_bare_array;
    bool is_broken; /* the parser has stopped, and no place to go on from has come yet */
    bool is_spent;  /* damage ran up to the end of the file */
    struct error fault;

    struct text held;
    size_t part_start, parsed; /* positions in the held text */
    size_t bytes_before, line; /* where the held text starts in the file */
    size_t bytes_since_token;
};

/* A callback calls this when its token starts a part. */
void json_stream_enter(struct json_stream *stream, enum trace_part part);

enum { STREAM_STOPPED = 1 };

/* Returns 0, -1, or STREAM_STOPPED if a callback asked for it. No error quotes the file's contents. */
int json_stream_read(struct json_stream *stream, struct error *err);

/* Fails with the first fault, for a text of which too little could be saved. */
int json_stream_fail(const struct json_stream *stream, struct error *err);

#endif
