#include "run/setup_variables.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "run/environment.h"

/* The kernel starts no program with a longer variable. */
enum { LONGEST_VARIABLE = 128 << 10, LARGEST_FILE = 1 << 20 };

struct reader {
    struct arena *arena;
    struct pairs *variables;
    struct secrets *secrets;
};

static int take_line(void *context, const struct line *line, struct error *err) {
    const struct reader *reader = context;
    const char *text = arena_copy_bytes(reader->arena, line->bytes, line->length);
    text += strspn(text, " \t");
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    if (*text == '#')
        return 0;
    if (text_starts_with(text, "export "))
        return fail_input(err, "write NAME=VALUE, with no \"export\" and no quotes");
    if (!length || isdigit((unsigned char)*text) || text[length] != '=')
        return fail_input(err, "expected NAME=VALUE, on one line and with no space before the \"=\"");
    if (line->length >= LONGEST_VARIABLE)
        return fail_input(err, "the variable is longer than %d KiB", LONGEST_VARIABLE >> 10);
    const char *name = arena_copy_bytes(reader->arena, text, length), *value = text + length + 1;
    mask_variable(reader->secrets->masker, &reader->secrets->rules, name, value);
    pairs_set(reader->arena, reader->variables, name, value);
    return 0;
}

int setup_variables_read(struct arena *arena, struct pairs *variables, const char *path,
                         struct secrets *secrets, struct error *err) {
    struct text file = {.arena = arena};
    if (!file_exists(path))
        return 0;
    if (file_read(&file, path, LARGEST_FILE, err))
        return fail_within(err, "$" SETUP_ENV_VARIABLE);
    return lines_of_bytes("$" SETUP_ENV_VARIABLE, text_string(&file), file.length, take_line,
                          &(struct reader){arena, variables, secrets}, err);
}
