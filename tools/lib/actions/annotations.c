#include "actions/outputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "actions/context.h"
#include "base/program.h"

/* GitHub shows ten of each level from a step, and cuts a message at 4,096 characters. */
enum { MOST_SHOWN = 10, LONGEST_MESSAGE = 4000 };

static const char *escape(struct arena *arena, const char *text, const char *special) {
    struct text escaped = {.arena = arena};
    for (text = text_shorten(arena, text_printable(arena, text), LONGEST_MESSAGE); *text; text++)
        text_add(&escaped, arena_printf(arena, strchr(special, *text) ? "%%%02X" : "%c", *text));
    return text_string(&escaped);
}

static void annotate(struct arena *arena, const char *level, const char *properties, const char *message) {
    fprintf(stderr, "::%s%s::%s\n", level, properties, escape(arena, message, "%"));
}

/* Returns how many were shown. Where not all fit, the last place is used to say so. */
static size_t annotate_all(const char *level, const struct strings *messages) {
    struct arena scratch = {0};
    size_t shown = !actions_in_workflow()         ? 0
                   : messages->count > MOST_SHOWN ? MOST_SHOWN - 1
                                                  : messages->count;
    for (size_t i = 0; i < shown; i++)
        annotate(&scratch, level, "", messages->items[i]);
    if (shown && shown < messages->count)
        annotate(&scratch, level, "",
                 arena_printf(&scratch, "%zu more are in the log", messages->count - shown));
    arena_free(&scratch);
    return shown;
}

void actions_annotate_errors(const struct strings *messages) {
    annotate_all("error", messages);
}

void actions_annotate_warnings(const struct strings *messages) {
    annotate_all("warning", messages);
}

void actions_warn(const struct strings *warnings) {
    for (size_t i = annotate_all("warning", warnings); i < warnings->count; i++)
        say("warning: %s", warnings->items[i]);
}

/* A message that starts with "file:line:" is pinned to that line. */
static const char *place_of(struct arena *arena, const char *message) {
    size_t length = strcspn(message, ":");
    char *end = NULL;
    long line = message[length] ? strtol(message + length + 1, &end, 10) : 0;
    if (line <= 0 || *end != ':')
        return "";
    return arena_printf(arena, " file=%s,line=%ld",
                        escape(arena, arena_copy_bytes(arena, message, length), "%:,"), line);
}

int actions_annotate_failure(int status, const struct error *err) {
    struct arena scratch = {0};
    if (status < 0 && actions_in_workflow())
        annotate(&scratch, "error", place_of(&scratch, err->message), err->message);
    arena_free(&scratch);
    return status;
}
