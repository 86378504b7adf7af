#include "formats/raw_timings.h"

#include <ctype.h>
#include <string.h>

static void follow_string(struct raw_timings_filter *filter, char byte) {
    filter->in_string = filter->is_escaped || byte != '"';
    filter->is_escaped = !filter->is_escaped && byte == '\\';
    if (filter->in_string && filter->last_length < sizeof filter->last_string - 1)
        filter->last_string[filter->last_length++] = byte;
    filter->last_string[filter->last_length] = '\0';
}

static bool is_kept(struct raw_timings_filter *filter, char byte) {
    if (filter->in_timings && (isdigit((unsigned char)byte) || strchr(".eE+-, \t\r\n", byte)))
        return byte == '\n';
    if (!filter->has_begun && !isspace((unsigned char)byte)) {
        filter->has_begun = true;
        filter->is_no_object = byte != '{';
    }
    filter->in_timings = false;
    if (filter->in_string) {
        follow_string(filter, byte);
    } else if (byte == '"') {
        filter->in_string = true;
        filter->last_length = 0;
    } else if (byte == '{' || byte == '}') {
        filter->in_stats = byte == '{' && text_equal(filter->last_string, "stats");
    } else if (byte == '[') {
        filter->in_timings = filter->in_stats && text_equal(filter->last_string, "data");
    }
    return true;
}

void raw_timings_pass_over(struct raw_timings_filter *filter, struct text *kept, const char *bytes,
                           size_t length) {
    size_t start = 0;
    for (size_t at = 0; at < length && !filter->is_no_object; at++) {
        if (is_kept(filter, bytes[at]))
            continue;
        if (at > start)
            text_add_bulk(kept, bytes + start, at - start);
        start = at + 1;
    }
    text_add_bulk(kept, bytes + start, length - start);
}
