#include "mask/stream.h"

#include <stdio.h>
#include <string.h>

#define STARS "***"

/* In a large binary file, anything shorter turns up by chance. */
enum { SHORTEST_IN_BINARY = 8 };

static void put(struct mask_stream *stream, const char *bytes, size_t length) {
    text_add_bulk(&stream->output, bytes, length);
    stream->in_stars = false;
}

static void put_stars(struct mask_stream *stream, const char *stars) {
    if (!stream->in_stars)
        put(stream, stars, strlen(stars));
    stream->in_stars = true;
}

static void pass_until(struct mask_stream *stream, size_t end) {
    const char *bytes = stream->window.bytes;
    /* An escape whose start was hidden goes with it. */
    while (stream->in_stars && stream->written < end &&
           quoting_continues_escape(&stream->quoting, bytes[stream->written]))
        quoting_follow(&stream->quoting, bytes + stream->written++, 1);
    if (stream->written >= end)
        return;
    if (stream->style == MASK_DATA)
        quoting_follow(&stream->quoting, bytes + stream->written, end - stream->written);
    put(stream, bytes + stream->written, end - stream->written);
    stream->written = end;
}

/* An object may not have two keys that are the same. */
static void number_key(struct mask_stream *stream) {
    char number[24];
    int length = snprintf(number, sizeof number, "%zu", ++stream->keys_hidden);
    put(stream, number, (size_t)length);
}

/* The quotes that start and end strings stay. A secret that has some may be JSON itself, so the punctuation
 * between its strings stays too. Stars in the place of a JSON value become a string. */
static void hide_in_data(struct mask_stream *stream, const char *secret, size_t length) {
    struct quoting *quoting = &stream->quoting;
    bool has_quotes = memchr(secret, '"', length);
    bool is_number = strspn(secret, "0123456789.") >= length;
    for (const char *at = secret; at < secret + length; at++) {
        bool is_escaped = quoting_continues_escape(quoting, *at);
        bool is_punctuation = has_quotes && !quoting->in_string && *at && strchr("{}[]:, ", *at);
        bool stays = is_escaped ? !stream->in_stars : *at == '"' || is_punctuation;
        bool is_bare_value = !quoting->in_string && (has_quotes || is_number) && quoting->last_mark &&
                             strchr(":[,", quoting->last_mark);
        if (!is_escaped && stream->in_stars && text_starts_with(at, "\":"))
            number_key(stream);
        if (stays)
            put(stream, at, 1);
        else
            put_stars(stream, is_bare_value ? "\"" STARS "\"" : STARS);
        quoting_follow(quoting, at, 1);
    }
}

static void hide_until(struct mask_stream *stream, size_t end) {
    const char *secret = stream->window.bytes + stream->written;
    size_t length = end - stream->written;
    if (stream->style == MASK_DATA)
        hide_in_data(stream, secret, length);
    else if (stream->style == MASK_BINARY)
        for (size_t i = 0; i < length; i++)
            put(stream, secret[i] ? "*" : "", 1); /* the zeros of UTF-16 stay */
    else
        put_stars(stream, STARS);
    stream->written = end;
    stream->hidden++;
}

static bool must_hide(const struct mask_stream *stream, const struct span *span) {
    if (stream->style == MASK_BINARY && span->end - span->start < SHORTEST_IN_BINARY)
        return false;
    return span->certainty == SECRET_SURE || stream->style == MASK_PROSE || stream->quoting.in_reason;
}

static void mask_until(struct mask_stream *stream, size_t end, bool may_be_cut) {
    struct excerpt excerpt = {stream->window.bytes, stream->window.length, stream->searched, end, may_be_cut};
    masker_find(stream->masker, &excerpt, &stream->spans);
    EACH (span, &stream->spans) {
        pass_until(stream, span->start);
        if (span->end > stream->written && must_hide(stream, span))
            hide_until(stream, span->end);
    }
    pass_until(stream, end);
    stream->searched = end;
}

/* What was searched is dropped, but for the context of the next search. */
static void slide_window(struct mask_stream *stream) {
    struct text *window = &stream->window;
    if (stream->searched <= MASK_REACH)
        return;
    size_t dropped = stream->searched - MASK_REACH;
    window->length -= dropped;
    memmove(window->bytes, window->bytes + dropped, window->length + 1);
    stream->searched -= dropped;
    stream->written -= dropped;
}

static void take(struct mask_stream *stream, const char *bytes, size_t length) {
    stream->window.arena = stream->output.arena = stream->spans.arena = &stream->arena;
    stream->output.length = 0;
    text_add_bulk(&stream->output, "", 0);
    text_add_bulk(&stream->window, bytes, length);
}

const struct text *mask_stream_add(struct mask_stream *stream, const char *bytes, size_t length) {
    take(stream, bytes, length);
    size_t finished = length;
    while (finished && bytes[finished - 1] != '\n' && bytes[finished - 1] != '\r')
        finished--;
    size_t end = finished ? stream->window.length - length + finished : stream->searched;
    if (stream->window.length - end > (size_t)2 * MASK_REACH)
        end = stream->window.length - MASK_REACH;
    if (end > stream->searched) {
        mask_until(stream, end, false);
        slide_window(stream);
    }
    return &stream->output;
}

const struct text *mask_stream_end(struct mask_stream *stream) {
    take(stream, "", 0);
    mask_until(stream, stream->window.length, true);
    return &stream->output;
}

void mask_stream_free(struct mask_stream *stream) {
    arena_free(&stream->arena);
    *stream = (struct mask_stream){.masker = stream->masker, .style = stream->style};
}

const char *mask_text(struct arena *arena, const struct masker *masker, enum mask_style style,
                      const char *text) {
    if (!text)
        return NULL;
    struct mask_stream stream = {.masker = masker, .style = style};
    take(&stream, text, strlen(text));
    mask_until(&stream, stream.window.length, false);
    const char *masked = arena_copy(arena, stream.output.bytes);
    mask_stream_free(&stream);
    return masked;
}
