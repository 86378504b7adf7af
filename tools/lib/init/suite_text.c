#include "init/init.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "flow/local_run.h"
#include "run/shell.h"

enum { MOST_ROWS_LISTED = 100 };

/* Text that YAML reads back as it is: plain where that is safe, and else in quotes. */
static const char *scalar(struct arena *arena, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./= ";
    bool is_plain = *text && !text[strspn(text, plain)] && !strchr("-= ", *text) &&
                    !text_ends_with(text, " ") && strcasecmp(text, "null") != 0;
    return is_plain ? text : codec_quote(arena, text);
}

/* Where a suite replaces ${name}, this keeps it as text. */
static const char *literal(struct arena *arena, const char *text) {
    struct text kept = {.arena = arena};
    for (; *text; text++) {
        text_add(&kept, text_starts_with(text, "${") ? "$" : "");
        text_add_bytes(&kept, text, 1);
    }
    return scalar(arena, text_string(&kept));
}

/* Only quotes can hold a control character, or a space at the start. */
static bool fits_a_block(const char *script) {
    for (const char *at = script; *at; at++)
        if (*at != '\n' && iscntrl((unsigned char)*at))
            return false;
    return !strchr(" \n", *script);
}

static void add_script(struct text *out, const char *key, const char *script) {
    struct arena *arena = out->arena;
    if (!fits_a_block(script) || (!strchr(script, '\n') && scalar(arena, script) == script)) {
        text_add(out, arena_printf(arena, "%s: %s\n", key, scalar(arena, script)));
        return;
    }
    text_add(out, arena_printf(arena, "%s: |\n", key));
    for (const char *line = script; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        text_add(out, arena_printf(arena, "  %.*s\n", length, line));
        line += length;
    }
}

static void add_setup(struct text *out, const struct build_proposal *build) {
    text_add(out, "# Builds the code, once in each job. Only a suite that builds itself can be compared with "
                  "another commit.\n");
    if (build->setup && strstr(build->setup, "-falign"))
        text_add(out, "# The flags keep a change to other code from moving a kernel in memory, and so "
                      "changing its time.\n");
    if (build->setup && strstr(build->setup, "$padding"))
        text_add(
            out,
            "# The padding moves it on purpose, so that a second build can tell a slowdown from luck.\n");
    if (build->setup)
        add_script(out, "setup", build->setup);
    else
        text_add(out, "# setup: ./build.sh   # or \"true\", if there is nothing to build\n");
}

/* Another tool's rows are all taken as they come, so only result lines need their names listed. */
static void add_rows(struct text *out, const struct observation_of_command *seen, const char *variant) {
    struct arena *arena = out->arena;
    struct strings names = {0};
    struct map known = {.arena = arena};
    if (seen->format && !text_equal(seen->format, "rows") && !text_equal(seen->format, "csv"))
        return;
    EACH (row, &seen->rows) {
        const char *name = row->name ? row->name : variant;
        if (names.count < MOST_ROWS_LISTED && map_add(&known, name, row))
            LIST_PUSH(arena, &names, literal(arena, name));
    }
    if (names.count > 1 || !map_get(&known, variant))
        text_add(out, arena_printf(
                          arena,
                          "\n# The rows that must be there. A run fails if one is lacking.\nrows:\n  - %s\n",
                          strings_join(arena, &names, "\n  - ")));
}

/* Between single quotes a pattern's backslashes need not be doubled. */
static void add_option(struct text *out, const char *start, const char *value) {
    if (!value || !*value)
        return;
    bool fits_single_quotes =
        strchr(value, '\\') && !strchr(value, '\'') && text_equal(text_printable(out->arena, value), value);
    text_add(out, arena_printf(out->arena, "%s%s\n", start,
                               fits_single_quotes ? arena_printf(out->arena, "'%s'", value)
                                                  : scalar(out->arena, value)));
}

static void add_mapping(struct text *out, const struct read_options *mapping) {
    text_add(out, "format-options:\n");
    text_add(out, mapping->patterns.count ? "  patterns:\n" : "");
    EACH (pattern, &mapping->patterns)
        add_option(out, "    - ", *pattern);
    add_option(out, "  records: ", mapping->records);
    add_option(out, "  name: ", mapping->name);
    add_option(out, "  params: ", strings_join(out->arena, &mapping->params, ","));
    text_add(out, "  values:   # FIELD:METRIC:UNIT; a row's first is gated\n");
    EACH (value, &mapping->values)
        add_option(out, "    - ", *value);
}

static void add_format(struct text *out, const struct observation_of_command *seen) {
    struct arena *arena = out->arena;
    if (text_equal(seen->format, WALL_TIME_FORMAT))
        text_add(out, "# The command is timed whole, start-up included.\n");
    if (seen->format)
        text_add(out, arena_printf(arena, "format: %s\n", seen->format));
    if (seen->results)
        text_add(out, arena_printf(arena, "results: %s\n", literal(arena, seen->results)));
    if (seen->mapping.values.count) {
        add_mapping(out, &seen->mapping);
        return;
    }
    EACH (row, &seen->rows)
        if (seen->format && row->value.known && !row->better) {
            text_add(out, "# format-options: {better: lower}   # or higher; a gated row needs a direction\n");
            return;
        }
}

const char *init_format_text(struct arena *arena, const struct observation_of_command *seen) {
    struct text out = {.arena = arena};
    add_format(&out, seen);
    return text_string(&out);
}

const char *init_suite_text(struct arena *arena, const char *name, const struct build_proposal *build,
                            const struct observation_of_command *seen) {
    struct text out = {.arena = arena};
    const char *variant = command_title(arena, &build->command);
    text_add(&out, "# The benchmarks that `kernlap run`, `kernlap diff` and the workflows measure.\n"
                   "# docs/reference/suites.md in kernlap's manual has every key.\n");
    text_add(&out, arena_printf(arena, "suite: %s\n\n", scalar(arena, name)));
    add_setup(&out, build);
    text_add(&out, "\n# A bash script, which starts at the top of the checkout. It runs once for each "
                   "variant, as $variant.\n");
    add_script(&out, "command", shell_script_of(arena, &build->command));
    if (seen->mapping.values.count)
        text_add(&out, "# This mapping was guessed from one run. docs/reference/mappings.md explains it.\n");
    add_format(&out, seen);
    text_add(&out, arena_printf(arena, "variants: [%s]\n", scalar(arena, variant)));
    add_rows(&out, seen, variant);
    text_add(&out, arena_printf(
                       arena,
                       "\nestimate: %s   # of one run of the command, until the store has timed it\n"
                       "# threshold: 3%%   # the slowdown that matters\n"
                       "# platforms: [h100]   # for your own runners; name their labels in platforms.yml\n",
                       duration_text(arena, ceil(seen->seconds))));
    return out.bytes;
}
