#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Messages reach logs and summaries, and any argument that one quotes may be a URL with a secret in it.
 * A message that is too long loses its middle: the place is at its start, and the cause often at its end. */
__attribute__((format(printf, 2, 0))) static void set_message(struct error *err, const char *format,
                                                              va_list arguments) {
    enum { KEPT_END = 400 };
    struct arena scratch = {0};
    char *formatted;
    if (vasprintf(&formatted, format, arguments) < 0)
        formatted = NULL;
    const char *whole = formatted ? text_hide_url_secrets(&scratch, formatted) : "out of memory";
    size_t length = strlen(whole);
    snprintf(err->message, sizeof err->message, "%s", whole);
    if (length >= sizeof err->message)
        snprintf(err->message + sizeof err->message - KEPT_END - sizeof "...", KEPT_END + sizeof "...",
                 "...%s", whole + length - KEPT_END);
    free(formatted);
    arena_free(&scratch);
}

void error_set(struct error *err, enum exit_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_message(err, format, arguments);
    va_end(arguments);
    err->status = status;
}

void error_prefix(struct error *err, const char *format, ...) {
    struct error place;
    va_list arguments;
    va_start(arguments, format);
    set_message(&place, format, arguments);
    va_end(arguments);
    error_set(err, err->status, "%s: %s", place.message, err->message);
}
