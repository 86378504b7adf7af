#include "mask/quoting.h"

#include <ctype.h>
#include <string.h>

#include "base/arena.h"

static bool follows_reason_key(const struct quoting *quoting) {
    static const char *const keys[] = {"reason", "error", "error_message", "skip_message", "message"};
    for (size_t i = 0; quoting->last_mark == ':' && i < COUNT_OF(keys); i++)
        if (quoting->string_length == strlen(keys[i]) &&
            memcmp(quoting->string, keys[i], quoting->string_length) == 0)
            return true;
    return false;
}

bool quoting_continues_escape(const struct quoting *quoting, char byte) {
    if (quoting->after_backslash)
        return byte && strchr("\"\\/bfnrtu", byte);
    return quoting->hex_digits_left > 0 && isxdigit((unsigned char)byte);
}

static void follow_in_string(struct quoting *quoting, char byte) {
    if (quoting->after_backslash || quoting->hex_digits_left) {
        bool continues = quoting_continues_escape(quoting, byte);
        if (quoting->after_backslash)
            quoting->hex_digits_left = byte == 'u' ? 4 : 0;
        else
            quoting->hex_digits_left = continues ? quoting->hex_digits_left - 1 : 0;
        quoting->after_backslash = false;
        if (continues)
            return;
    }
    if (byte == '\\') {
        quoting->after_backslash = true;
    } else if (byte == '"' || byte == '\n') { /* so a stray quote confuses one line only */
        quoting->in_string = quoting->in_reason = false;
        quoting->last_mark = byte;
    } else if (quoting->string_length < sizeof quoting->string) {
        quoting->string[quoting->string_length++] = byte;
    }
}

void quoting_follow(struct quoting *quoting, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (quoting->in_string) {
            follow_in_string(quoting, bytes[i]);
        } else if (bytes[i] == '"') {
            quoting->in_string = true;
            quoting->in_reason = follows_reason_key(quoting);
            quoting->string_length = 0;
        } else if ((unsigned char)bytes[i] > ' ') {
            quoting->last_mark = bytes[i];
        }
    }
}
