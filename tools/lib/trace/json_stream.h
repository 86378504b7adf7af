/* Feeds a JSON file of any size, gzipped or not, to yajl's callbacks. */
#ifndef KERNLAP_TRACE_JSON_STREAM_H
#define KERNLAP_TRACE_JSON_STREAM_H

#include <yajl/yajl_parse.h>

#include "base/error.h"

enum { STREAM_STOPPED = 1 };

/* Returns 0, -1, or STREAM_STOPPED if a callback asked for it. No error quotes the file's contents. The
 * callbacks must count up `tokens`, which shows that the text is moving on. */
int json_stream(const char *path, const yajl_callbacks *callbacks, void *context, const size_t *tokens,
                struct error *err);

#endif
