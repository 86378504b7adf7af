#include "trace/json_stream.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "formats/decode.h"
#include "trace/json_mend.h"

enum { CHUNK_BYTES = 1 << 20 };

/* It bounds the held text, and the unfinished token that the parser reads again with every chunk. */
enum { MOST_HELD_MIB = 16, MOST_HELD_BYTES = MOST_HELD_MIB << 20 };

void json_stream_enter(struct json_stream *stream, enum trace_part part) {
    if (part == PART_BETWEEN_EVENTS && !stream->has_events) {
        stream->has_events = true;
        stream->is_bare_array = stream->part == PART_OUTSIDE;
    }
    stream->part = part;
    stream->part_start = stream->parsed + yajl_get_bytes_consumed(stream->parser);
}

static size_t line_at(const struct json_stream *stream, size_t position) {
    const char *end = stream->held.bytes + position;
    size_t line = stream->line;
    for (const char *at = stream->held.bytes; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        line++;
    return line;
}

static void start_parser(struct json_stream *stream) {
    if (stream->parser)
        yajl_free(stream->parser);
    stream->parser = yajl_alloc(stream->callbacks, NULL, stream->context);
    if (!stream->parser)
        abort(); /* only for lack of memory */
    /* Profilers copy names without checking that they are UTF-8. */
    yajl_config(stream->parser, yajl_dont_validate_strings, 1);
}

/* Only the first fault is described, as finding a line's number takes time. */
static void note_fault(struct json_stream *stream) {
    stream->is_broken = true;
    if (stream->damage.first_line)
        return;
    size_t position = stream->parsed + yajl_get_bytes_consumed(stream->parser);
    stream->damage.first_line = line_at(stream, position);
    unsigned char *cause = yajl_get_error(stream->parser, 0, NULL, 0);
    error_set(&stream->fault, EXIT_BAD_INPUT, "%s:%zu: not valid JSON at byte %zu: %.*s", stream->path,
              stream->damage.first_line, stream->bytes_before + position, (int)strcspn((char *)cause, "\n"),
              cause);
    yajl_free_error(stream->parser, cause);
}

/* Goes on at `next` with a new parser, which `opening` and `event` bring to the right depth. */
static void resume(struct json_stream *stream, const char *opening, const char *event, const char *next) {
    start_parser(stream);
    stream->restart(stream->context);
    yajl_parse(stream->parser, (const unsigned char *)opening, strlen(opening));
    yajl_parse(stream->parser, (const unsigned char *)event, strlen(event));
    stream->part_start = stream->parsed = (size_t)(next - stream->held.bytes);
    stream->is_broken = false;
}

static const char *events_opening(const struct json_stream *stream) {
    return stream->is_bare_array ? "[" : "{\"traceEvents\":[";
}

static bool starts_with(const char *at, const char *end, const char *word) {
    return (size_t)(end - at) >= strlen(word) && memcmp(at, word, strlen(word)) == 0;
}

static bool starts_wanted_member(const struct json_stream *stream, const char *at, const char *end) {
    bool is_wanted = starts_with(at, end, "\"distributedInfo\"") ||
                     (!stream->has_events && starts_with(at, end, "\"traceEvents\""));
    return is_wanted && json_after_key(at, end);
}

static bool starts_object(const char *at, const char *end) {
    if (*at++ != '{')
        return false;
    while (at < end && isspace((unsigned char)*at))
        at++;
    return json_after_key(at, end);
}

/* Returns the start of the next event, or of the next outermost key that is worth reading, or else `end`. */
static const char *next_landmark(const struct json_stream *stream, const char *at, const char *end) {
    char before = ',';
    for (; at < end; at++) {
        if (*at == '"' && starts_wanted_member(stream, at, end))
            return at;
        /* After these it is a part of an event, or of a name such as f({"device": "cpu"}). */
        bool is_inner = before == ':' || before == '[' || before == '(';
        if (stream->has_events && !is_inner && starts_object(at, end))
            return at;
        if (!isspace((unsigned char)*at))
            before = *at;
    }
    return end;
}

static bool mend_event(struct json_stream *stream, const char *start, const char *limit) {
    struct arena scratch = {0};
    struct text mended = {.arena = &scratch};
    const char *next = json_mend_object(&mended, start, limit);
    if (next) {
        stream->damage.mended_events++;
        resume(stream, events_opening(stream), text_string(&mended), next);
    }
    arena_free(&scratch);
    return next;
}

static bool ends_as_json_does(const char *start, const char *end) {
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return end > start && (end[-1] == '}' || end[-1] == ']');
}

/* Leaves the stream broken if the held text has no place to go on from. */
static void recover(struct json_stream *stream, bool is_last) {
    const char *start = stream->held.bytes + stream->part_start;
    const char *end = stream->held.bytes + stream->held.length;
    const char *landmark = next_landmark(stream, start, end);
    if (landmark == end && !is_last)
        return;
    if (stream->part == PART_EVENT && mend_event(stream, start, landmark))
        return;
    stream->damage.skips++;
    stream->damage.skipped_bytes += (size_t)(landmark - start);
    if (landmark == end) {
        stream->is_spent = ends_as_json_does(start, end);
    } else if (*landmark == '{') {
        resume(stream, events_opening(stream), "", landmark);
    } else {
        resume(stream, "{", "", landmark);
    }
}

int json_stream_fail(const struct json_stream *stream, struct error *err) {
    *err = stream->fault;
    return -1;
}

static int parse_held(struct json_stream *stream, bool is_last, struct error *err) {
    while (true) {
        if (stream->is_broken)
            recover(stream, is_last);
        if (stream->is_broken)
            return 0;
        const unsigned char *unread = (const unsigned char *)stream->held.bytes + stream->parsed;
        yajl_status status = yajl_parse(stream->parser, unread, stream->held.length - stream->parsed);
        if (status == yajl_status_client_canceled)
            return STREAM_STOPPED;
        if (status == yajl_status_ok) {
            stream->parsed = stream->held.length;
            return 0;
        }
        note_fault(stream);
        /* Going on from a false landmark can close the document early. Otherwise this is no one trace. */
        if (stream->part == PART_OUTSIDE && !stream->damage.skips)
            return json_stream_fail(stream, err);
    }
}

/* Keeps only the current part's text, and of a huge part none, which then cannot be mended. */
static void drop_parsed(struct json_stream *stream) {
    if (!stream->is_broken && stream->parsed - stream->part_start > MOST_HELD_BYTES) {
        stream->part_start = stream->parsed;
        stream->part = stream->part == PART_EVENT ? PART_BETWEEN_EVENTS : stream->part;
    }
    size_t dropped = stream->part_start;
    stream->line = line_at(stream, dropped);
    stream->bytes_before += dropped;
    stream->held.length -= dropped;
    memmove(stream->held.bytes, stream->held.bytes + dropped, stream->held.length);
    stream->parsed = stream->is_broken ? 0 : stream->parsed - dropped;
    stream->part_start = 0;
}

static int take_chunk(void *context, const char *bytes, size_t length, struct error *err) {
    struct json_stream *stream = context;
    size_t tokens_before = stream->tokens;
    text_add_bulk(&stream->held, bytes, length);
    int result = parse_held(stream, false, err);
    if (result)
        return result;
    drop_parsed(stream);
    if (stream->is_broken)
        return stream->held.length > MOST_HELD_BYTES ? json_stream_fail(stream, err) : 0;
    stream->bytes_since_token = stream->tokens == tokens_before ? stream->bytes_since_token + length : 0;
    if (stream->bytes_since_token >= MOST_HELD_BYTES)
        return fail_input(err, "%s:%zu: a string, number or gap is longer than %d MiB", stream->path,
                          line_at(stream, stream->parsed), MOST_HELD_MIB);
    return 0;
}

static int finish(struct json_stream *stream, struct error *err) {
    int result = stream->is_broken ? parse_held(stream, true, err) : 0;
    if (result)
        return result;
    bool is_whole =
        stream->is_broken ? stream->is_spent : yajl_complete_parse(stream->parser) != yajl_status_error;
    if (!is_whole)
        return fail_input(err, "%s: the trace is truncated after %zu bytes; did its writer finish?",
                          stream->path, stream->bytes_before + stream->held.length);
    return 0;
}

int json_stream_read(struct json_stream *stream, struct error *err) {
    const struct source source = {.path = stream->path,
                                  .name = stream->path,
                                  .may_grow_freely = true,
                                  .may_hold_nul = true,
                                  .piece_bytes = CHUNK_BYTES};
    struct arena scratch = {0};
    stream->held = (struct text){.arena = &scratch};
    stream->line = 1;
    start_parser(stream);
    int result = decode_file(&source, take_chunk, stream, err);
    if (result == 0)
        result = finish(stream, err);
    yajl_free(stream->parser);
    stream->parser = NULL;
    stream->held = (struct text){0};
    arena_free(&scratch);
    return result;
}
