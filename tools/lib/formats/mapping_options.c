/* The mapping that a user gives in options. */
#include <string.h>

#include "formats/mapping.h"
#include "pattern/pattern.h"

/* Takes what follows the last colon off the text. Returns NULL if there is no colon. */
static const char *take_last_part(char *text) {
    char *colon = strrchr(text, ':');
    if (colon)
        *colon = '\0';
    return colon ? colon + 1 : NULL;
}

/* Reads FIELD:METRIC:UNIT[:lower|higher].
 * It is read from the right, as a field's name may hold colons. */
static int value_rule_parse(struct arena *arena, struct value_rule *rule, const char *text,
                            struct error *err) {
    char *field = arena_copy(arena, text);
    *rule = (struct value_rule){.field = field, .unit = take_last_part(field)};
    if (direction_named(rule->unit)) {
        rule->better = rule->unit;
        rule->unit = take_last_part(field);
    }
    rule->metric = take_last_part(field);
    if (!rule->metric || !*rule->metric || !*field)
        return fail_input(err, "a value is FIELD:METRIC:UNIT[:lower|higher], as in ms:time:ms, not \"%s\"",
                          text);
    return 0;
}

struct strings mapping_fields(struct arena *arena, const struct mapping *mapping,
                              const struct read_options *options) {
    struct strings names = {0};
    for (const struct value_rule *value = mapping->values; value->field; value++) {
        LIST_PUSH(arena, &names, value->field);
        template_list_fields(arena, &names, value->metric);
        template_list_fields(arena, &names, value->unit);
        template_list_fields(arena, &names, value->better);
    }
    for (const struct status_rule *rule = mapping->statuses; rule && rule->field; rule++)
        LIST_PUSH(arena, &names, rule->field);
    template_list_fields(arena, &names, options->name ? name_template(arena, options) : mapping->name);
    template_list_fields(arena, &names, mapping->device);
    return names;
}

static const char *const *ended_by_null(struct arena *arena, const struct strings *list) {
    const char **items = ARENA_ARRAY(arena, const char *, list->count + 1);
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    return items;
}

static int take_incorrect(struct arena *arena, struct mapping *mapping, const char *option,
                          struct error *err) {
    const char *equals = strchr(option, '=');
    const struct pattern *unused;
    if (!equals || equals == option || !equals[1])
        return fail_input(err, "--incorrect is FIELD=PATTERN, as in check=FAIL, not \"%s\"", option);
    struct status_rule *rules = ARENA_ARRAY(arena, struct status_rule, 2);
    rules[0] = (struct status_rule){arena_copy_bytes(arena, option, (size_t)(equals - option)), equals + 1,
                                    STATUS_INCORRECT};
    mapping->statuses = rules;
    return pattern_compile(arena, &unused, equals + 1, err);
}

static int check_groups(struct arena *arena, const struct strings *patterns, const struct strings *wanted,
                        struct error *err) {
    struct strings groups = {0};
    EACH (pattern, patterns) {
        struct extractor *extractor;
        if (extractor_compile(arena, &extractor, *pattern, err))
            return -1;
        EACH (name, extractor_names(extractor))
            LIST_PUSH(arena, &groups, *name);
    }
    EACH (name, wanted)
        if (!strings_contain(&groups, *name))
            return fail_input(err, "no pattern has the group (?<%s>...)%s", *name,
                              text_suggest(arena, *name, &groups));
    return 0;
}

int mapping_from_options(struct arena *arena, struct mapping *mapping, enum mapping_source source,
                         const struct read_options *options, struct error *err) {
    if (!options->values.count)
        return fail_input(err, "a mapping needs --value FIELD:METRIC:UNIT, which says where the numbers are");
    if (source == FROM_TEXT && !options->patterns.count)
        return fail_input(err, "a mapping of text needs --pattern, with a named group for each field");
    if (source != FROM_TEXT && options->patterns.count)
        return fail_input(err, "--pattern is only for the format text");
    if (source != FROM_JSON && options->records)
        return fail_input(err, "--records is only for the format json");

    struct value_rule *values = ARENA_ARRAY(arena, struct value_rule, options->values.count + 1);
    for (size_t i = 0; i < options->values.count; i++)
        if (value_rule_parse(arena, &values[i], options->values.items[i], err))
            return -1;
    *mapping = (struct mapping){.sources = source,
                                .patterns = ended_by_null(arena, &options->patterns),
                                .records = options->records,
                                .params = source == FROM_TEXT ? "" : NULL,
                                .values = values,
                                .repeats = REPEATS_CHECKED,
                                .is_users = true};
    if (options->incorrect && take_incorrect(arena, mapping, options->incorrect, err))
        return -1;

    struct strings wanted = mapping_fields(arena, mapping, options);
    EACH (param, &options->params)
        LIST_PUSH(arena, &wanted, *param);
    mapping->required = ended_by_null(arena, &wanted);
    return source == FROM_TEXT ? check_groups(arena, &options->patterns, &wanted, err) : 0;
}
