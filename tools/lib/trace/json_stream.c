#include "trace/json_stream.h"

#include <stdlib.h>
#include <string.h>

#include "formats/decode.h"

enum { CHUNK_BYTES = 1 << 20 };

/* The parser keeps an unfinished token, and reads it again with every chunk. */
enum { LONGEST_TOKEN_MIB = 16 };

static size_t count_lines(const unsigned char *bytes, size_t length) {
    size_t count = 0;
    for (const unsigned char *at = bytes; (at = memchr(at, '\n', length - (size_t)(at - bytes))); at++)
        count++;
    return count;
}

struct stream {
    const char *path;
    yajl_handle parser;
    const size_t *tokens;
    size_t offset, line;
    size_t last_token; /* the offset of the last chunk in which a token ended */
};

static int fail_syntax(const struct stream *stream, struct error *err) {
    unsigned char *cause = yajl_get_error(stream->parser, 0, NULL, 0);
    error_set(err, EXIT_BAD_INPUT, "%s:%zu: not valid JSON at byte %zu: %.*s", stream->path, stream->line,
              stream->offset, (int)strcspn((char *)cause, "\n"), cause);
    yajl_free_error(stream->parser, cause);
    return -1;
}

static int take_chunk(void *context, const char *bytes, size_t length, struct error *err) {
    struct stream *stream = context;
    const unsigned char *chunk = (const unsigned char *)bytes;
    size_t start = stream->offset, tokens_before = *stream->tokens;
    yajl_status status = yajl_parse(stream->parser, chunk, length);
    if (status == yajl_status_client_canceled)
        return STREAM_STOPPED;
    size_t used = status == yajl_status_ok ? length : yajl_get_bytes_consumed(stream->parser);
    stream->line += count_lines(chunk, used);
    stream->offset += used;
    if (status != yajl_status_ok)
        return fail_syntax(stream, err);
    if (*stream->tokens != tokens_before)
        stream->last_token = start;
    if (start - stream->last_token >= (size_t)LONGEST_TOKEN_MIB << 20)
        return fail_input(err, "%s:%zu: a string, number or gap is longer than %d MiB", stream->path,
                          stream->line, LONGEST_TOKEN_MIB);
    return 0;
}

int json_stream(const char *path, const yajl_callbacks *callbacks, void *context, const size_t *tokens,
                struct error *err) {
    const struct source source = {
        .path = path, .name = path, .may_grow_freely = true, .piece_bytes = CHUNK_BYTES};
    struct stream stream = {
        .path = path, .parser = yajl_alloc(callbacks, NULL, context), .tokens = tokens, .line = 1};
    if (!stream.parser)
        abort();
    yajl_config(stream.parser, yajl_dont_validate_strings,
                1); /* profilers copy names without checking them */
    int result = decode_file(&source, take_chunk, &stream, err);
    if (result == 0 && yajl_complete_parse(stream.parser) == yajl_status_error)
        result = fail_input(err, "%s: the trace is truncated after %zu bytes; did its writer finish?", path,
                            stream.offset);
    yajl_free(stream.parser);
    return result;
}
