#include "formats/read_options.h"

#include <string.h>
#include <strings.h>

#include "formats/mapping.h"

static bool gives_mapping(const struct read_options *options) {
    return options->patterns.count || options->values.count || options->records || options->incorrect;
}

bool read_options_given(const struct read_options *options) {
    return options->format || options->unit || options->better || options->decimal ||
           options->axis_columns.count || options->plot_name || gives_mapping(options) || options->name ||
           options->params.count;
}

const struct reader *read_options_reader(const struct read_options *options) {
    if (options->format)
        return reader_named(options->format);
    return options->patterns.count ? &text_reader : options->records ? &json_reader : NULL;
}

const char *name_template(struct arena *arena, const struct read_options *options) {
    return strchr(options->name, '{') ? options->name : arena_printf(arena, "{%s}", options->name);
}

enum direction direction_named(const char *word) {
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
    const struct reader *reader = read_options_reader(options);
    if (reader && !reader->users_source && gives_mapping(options))
        return fail_input(err,
                          "the format %s takes no mapping; --pattern, --value, --records and --incorrect "
                          "are for text, table and json",
                          reader->name);
    if (reader && !reader->users_source && !reader->mappings && (options->name || options->params.count))
        return fail_input(err, "the format %s has no use for --name or --params", reader->name);
    if ((reader ? reader->users_source != 0 : gives_mapping(options)) &&
        mapping_from_options(arena, &(struct mapping){0}, reader ? reader->users_source : FROM_TABLE, options,
                             err))
        return -1;
    return directions_parse(arena, &(struct directions){0}, options->better, err);
}

int read_options_set(struct arena *arena, struct read_options *options, const struct named_list *option,
                     struct error *err) {
    struct holder {
        struct read_options read; /* as it is first, the table's offsets also fit `options` */
    };
    const struct option_spec table[] = {FORMAT_OPTIONS(holder)};
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *key =
            arena_printf(arena, "%s%s", table[i].name, table[i].kind == OPTION_REPEATED ? "s" : "");
        LIST_PUSH(arena, &names, key);
        if (!text_equal(option->name, key))
            continue;
        /* An option that may be repeated takes a list item by item. Others take it with commas between. */
        const char *joined = strings_join(arena, &option->values, ",");
        const struct strings values =
            table[i].kind == OPTION_REPEATED ? option->values : (struct strings){&joined, 1, 1};
        EACH (value, &values)
            if (option_set(arena, &table[i], *value, options, err))
                return fail_within(err, "\"%s\"", option->name);
        return directions_parse(arena, &(struct directions){0}, options->better, err);
    }
    return fail_input(err, "unknown option \"%s\"%s", option->name,
                      text_suggest(arena, option->name, &names));
}
