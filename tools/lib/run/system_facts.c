#include "run/system_facts.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { LARGEST_SYSTEM_FILE = 16 << 20 };

const char *system_fact(struct arena *arena, const char *path, const char *label) {
    struct text contents = {.arena = arena};
    struct error unused;
    const char *at = file_read(&contents, path, LARGEST_SYSTEM_FILE, &unused)
                         ? NULL
                         : strstr(text_string(&contents), label);
    if (!at)
        return NULL;
    at += strlen(label);
    at += strspn(at, " \t:");
    return *at && *at != '\n' ? arena_copy_bytes(arena, at, strcspn(at, "\n")) : NULL;
}

long system_number(struct arena *arena, const char *path) {
    const char *text = system_fact(arena, path, "");
    return text ? strtol(text, NULL, 10) : 0;
}
