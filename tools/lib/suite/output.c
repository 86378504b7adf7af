#include "suite/output.h"

#include "base/file.h"
#include "formats/read_options.h"
#include "formats/readers.h"
#include "yaml/tree.h"

int output_check_format(struct arena *arena, const struct node *format, struct error *err) {
    struct strings names = reader_names(arena);
    LIST_PUSH(arena, &names, WALL_TIME_FORMAT);
    LIST_PUSH(arena, &names, AUTO_FORMAT);
    if (strings_contain(&names, format->text))
        return 0;
    return fail_at(err, format, "the format \"%s\" is unknown%s", format->text,
                   text_suggest(arena, format->text, &names));
}

int output_check_options(struct arena *arena, const struct node *options, struct error *err) {
    if (options->kind != NODE_MAP)
        return fail_at(err, options, "\"format-options\" must be a map, such as {unit: ms}");
    EACH (entry, options) {
        struct named_list option = {entry->key->text, node_strings(arena, entry->value)};
        bool is_text =
            entry->value->kind != NODE_MAP && option.values.count && !strings_contain(&option.values, "");
        if (!is_text)
            return fail_at(err, entry->key, "\"%s\" must be text or a list of texts, and not empty",
                           option.name);
        if (read_options_set(arena, &(struct read_options){0}, &option, err))
            return fail_within_node(err, entry->key);
    }
    return 0;
}

struct named_lists output_options(struct arena *arena, const struct node *options) {
    struct named_lists lists = {0};
    if (options)
        EACH (entry, options)
            LIST_PUSH(arena, &lists,
                      (struct named_list){entry->key->text, node_strings(arena, entry->value)});
    return lists;
}

int output_check(const struct unit_output *output, struct error *err) {
    struct arena scratch = {0};
    struct read_options options = {.format = reader_named(output->format) ? output->format : NULL};
    int result = 0;
    EACH (option, &output->options)
        result = result ? result : read_options_set(&scratch, &options, option, err);
    result = result ? result : read_options_check(&scratch, &options, err);
    arena_free(&scratch);
    return result;
}

struct pairs output_pattern_variables(struct arena *arena, const struct pairs *variables) {
    struct pairs escaped = {0};
    EACH (variable, variables)
        pairs_set(arena, &escaped, variable->key, path_as_pattern(arena, variable->value));
    return escaped;
}

enum row_matching output_matching(const struct unit_output *output, bool rows_are_declared) {
    const struct reader *reader = reader_named(output->format);
    if (text_equal(output->format, AUTO_FORMAT))
        return rows_are_declared ? MATCH_FAMILY : MATCH_ANY;
    if (!reader)
        return output->pattern ? MATCH_FAMILY : MATCH_EXACT;
    if (reader->names_are_ours)
        return MATCH_EXACT;
    return rows_are_declared ? MATCH_FAMILY : MATCH_ANY;
}
