#include "formats/google_counters.h"

#include <string.h>

/* Counters follow this key, and the library's own numbers come before it. */
#define LAST_OWN_KEY "\"time_unit\":"

/* The length of the key without its closing quote, or 0. */
static size_t own_key_length(const char *at) {
    static const char *const keys[] = {
        "\"threads\":", "\"iterations\":", "\"repetitions\":", "\"real_time\":", "\"cpu_time\":"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_starts_with(at, keys[i]))
            return strlen(keys[i]) - strlen("\":");
    return 0;
}

struct text google_counters_renamed(struct arena *arena, const char *json) {
    struct text renamed = {.arena = arena};
    const char *copied = json;
    bool in_counters = false;
    for (const char *at = json; (at = strpbrk(at, "\"}")); at++) {
        in_counters = *at != '}' && (in_counters || text_starts_with(at, LAST_OWN_KEY));
        size_t length = in_counters ? own_key_length(at) : 0;
        if (!length)
            continue;
        text_add_bytes(&renamed, copied, (size_t)(at - copied) + length);
        text_add(&renamed, "_counter");
        copied = at + length;
    }
    if (renamed.length)
        text_add(&renamed, copied);
    return renamed;
}
