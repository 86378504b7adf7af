#include "formats/read_options.h"

#include <strings.h>

#include "formats/readers.h"

bool read_options_given(const struct read_options *options) {
    return options->format || options->unit || options->better || options->decimal ||
           options->axis_columns.count || options->plot_name;
}

enum direction direction_named(const char *word) {
    for (enum direction direction = BETTER_LOWER; word && direction_names[direction]; direction++)
        if (strcasecmp(word, direction_names[direction]) == 0)
            return direction;
    return BETTER_UNKNOWN;
}

int read_options_check(struct arena *arena, const struct read_options *options, struct error *err) {
    if (options->format && !reader_named(options->format)) {
        struct strings names = reader_names(arena);
        return fail_input(err, "the format \"%s\" is unknown%s", options->format,
                          text_suggest(arena, options->format, &names));
    }
    if (options->better && !direction_named(options->better))
        return fail_input(err, "\"better\" is lower or higher, not \"%s\"", options->better);
    if (options->decimal && !text_equal(options->decimal, "point") && !text_equal(options->decimal, "comma"))
        return fail_input(err, "\"decimal\" is point or comma, not \"%s\"", options->decimal);
    return 0;
}

int read_options_set(struct arena *arena, struct read_options *options, const char *name, const char *value,
                     struct error *err) {
    if (text_equal(name, "unit"))
        options->unit = value;
    else if (text_equal(name, "better"))
        options->better = value;
    else if (text_equal(name, "decimal"))
        options->decimal = value;
    else if (text_equal(name, "plot-name"))
        options->plot_name = value;
    else if (text_equal(name, "axis-columns"))
        options->axis_columns = strings_split(arena, value);
    else
        return fail_input(
            err, "unknown option \"%s\"; choose from unit, better, decimal, axis-columns, plot-name", name);
    return read_options_check(arena, options, err);
}
