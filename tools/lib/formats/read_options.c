#include "formats/read_options.h"

#include <string.h>
#include <strings.h>

#include "formats/readers.h"

bool read_options_given(const struct read_options *options) {
    return options->format || options->unit || options->better || options->decimal ||
           options->axis_columns.count || options->plot_name;
}

static enum direction direction_named(const char *word) {
    for (enum direction direction = BETTER_LOWER; word && direction_names[direction]; direction++)
        if (strcasecmp(word, direction_names[direction]) == 0)
            return direction;
    return BETTER_UNKNOWN;
}

int directions_parse(struct arena *arena, struct directions *directions, const char *better,
                     struct error *err) {
    struct strings entries = strings_split(arena, better ? better : "");
    *directions = (struct directions){0};
    EACH (entry, &entries) {
        const char *equals = strrchr(*entry, '=');
        const char *word = equals ? equals + 1 : *entry;
        if (!direction_named(word) || equals == *entry)
            return fail_input(
                err, "\"better\" is lower or higher, or METRIC=lower or METRIC=higher, not \"%s\"", *entry);
        if (equals)
            pairs_set(arena, &directions->by_metric,
                      arena_copy_bytes(arena, *entry, (size_t)(equals - *entry)), word);
        else
            directions->general = direction_named(word);
    }
    return 0;
}

enum direction directions_of_metric(const struct directions *directions, const char *metric) {
    return direction_named(pairs_get(&directions->by_metric, metric));
}

int read_options_check(struct arena *arena, const struct read_options *options, struct error *err) {
    if (options->format && !reader_named(options->format)) {
        struct strings names = reader_names(arena);
        return fail_input(err, "the format \"%s\" is unknown%s", options->format,
                          text_suggest(arena, options->format, &names));
    }
    if (directions_parse(arena, &(struct directions){0}, options->better, err))
        return -1;
    if (options->decimal && !text_equal(options->decimal, "point") && !text_equal(options->decimal, "comma"))
        return fail_input(err, "\"decimal\" is point or comma, not \"%s\"", options->decimal);
    return 0;
}

int read_options_set(struct arena *arena, struct read_options *options, const struct named_list *option,
                     struct error *err) {
    /* To these options, a list means the same as its items with commas between them. */
    const char *name = option->name, *value = strings_join(arena, &option->values, ",");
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
