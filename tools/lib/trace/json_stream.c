#include "trace/json_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/arena.h"

enum { CHUNK_BYTES = 1 << 20 };

/* The parser keeps an unfinished token, and reads it again with every chunk. */
enum { LONGEST_TOKEN_MIB = 16 };

static size_t count_lines(const unsigned char *bytes, size_t length) {
    size_t count = 0;
    for (const unsigned char *at = bytes; (at = memchr(at, '\n', length - (size_t)(at - bytes))); at++)
        count++;
    return count;
}

static int fail_syntax(yajl_handle parser, const char *path, size_t line, size_t byte, struct error *err) {
    unsigned char *cause = yajl_get_error(parser, 0, NULL, 0);
    error_set(err, EXIT_BAD_INPUT, "%s:%zu: not valid JSON at byte %zu: %.*s", path, line, byte,
              (int)strcspn((char *)cause, "\n"), cause);
    yajl_free_error(parser, cause);
    return -1;
}

static int feed(gzFile file, yajl_handle parser, unsigned char *chunk, const size_t *tokens, const char *path,
                struct error *err) {
    size_t offset = 0, line = 1, tokens_before = 0, last_token = 0;
    for (int got; (got = gzread(file, chunk, CHUNK_BYTES)) > 0; offset += (size_t)got) {
        size_t mark = !offset && got >= 3 && memcmp(chunk, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        yajl_status status = yajl_parse(parser, chunk + mark, (size_t)got - mark);
        if (status == yajl_status_client_canceled)
            return STREAM_STOPPED;
        size_t used = status == yajl_status_ok ? (size_t)got : mark + yajl_get_bytes_consumed(parser);
        line += count_lines(chunk, used);
        if (status != yajl_status_ok)
            return fail_syntax(parser, path, line, offset + used, err);
        last_token = *tokens == tokens_before ? last_token : offset;
        tokens_before = *tokens;
        if (offset - last_token >= (size_t)LONGEST_TOKEN_MIB << 20)
            return fail_input(err, "%s:%zu: a string, number or gap is longer than %d MiB", path, line,
                              LONGEST_TOKEN_MIB);
    }
    int cause = errno, code;
    gzerror(file, &code);
    if (code == Z_ERRNO)
        return fail_input(err, "%s: cannot read: %s", path, strerror(cause));
    if (code != Z_OK && code != Z_BUF_ERROR)
        return fail_input(err, "%s: its gzip data is damaged", path);
    if (code == Z_BUF_ERROR || yajl_complete_parse(parser) == yajl_status_error)
        return fail_input(err, "%s: the trace is truncated after %zu bytes; did its writer finish?", path,
                          offset);
    return 0;
}

int json_stream(const char *path, const yajl_callbacks *callbacks, void *context, const size_t *tokens,
                struct error *err) {
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    struct arena scratch = {0};
    yajl_handle parser = yajl_alloc(callbacks, NULL, context);
    if (!parser)
        abort();
    yajl_config(parser, yajl_dont_validate_strings, 1); /* profilers copy names without checking them */
    gzbuffer(file, CHUNK_BYTES / 8);
    int result = feed(file, parser, arena_resize(&scratch, NULL, CHUNK_BYTES), tokens, path, err);
    yajl_free(parser);
    gzclose(file);
    arena_free(&scratch);
    return result;
}
