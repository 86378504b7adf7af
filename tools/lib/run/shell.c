#include "run/shell.h"

#include <string.h>

#include "base/file.h"

const char *shell_word(struct arena *arena, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*text && !text[strspn(text, plain)])
        return text;
    struct text quoted = {.arena = arena};
    text_add(&quoted, "'");
    for (; *text; text++)
        if (*text == '\'')
            text_add(&quoted, "'\\''");
        else
            text_add_bytes(&quoted, text, 1);
    text_add(&quoted, "'");
    return quoted.bytes;
}

const char *shell_script_of(struct arena *arena, const struct strings *words) {
    if (words->count == 1 && !file_exists(words->items[0]))
        return words->items[0];
    struct strings quoted = {0};
    EACH (word, words)
        LIST_PUSH(arena, &quoted, shell_word(arena, *word));
    return strings_join(arena, &quoted, " ");
}
