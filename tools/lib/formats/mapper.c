/* Applies a mapping to each record: finds its row, its status and its values. */
#include <string.h>

#include "formats/mapped_rows.h"
#include "formats/unit_names.h"
#include "pattern/pattern.h"

enum { LONGEST_REASON = 200 };

struct mapper {
    struct reading *reading;
    const struct mapping *mapping;
    struct extractor *split, *params;
    const struct pattern **status_patterns;
    const char *name, *default_name;
    struct strings taken;      /* the fields that are no params, as they have another use */
    struct map param_of_field; /* empty for a field that is no param */

    /* A field that the user has named, and that no record has, is a slip. */
    struct strings unseen, first_names;
    struct mapped_rows rows;
};

static void warn_of_other_units(struct reading *reading, const struct mapping *mapping) {
    for (const struct value_rule *value = mapping->values; value->field; value++) {
        const char *named = unit_in_name(reading->arena, value->field);
        const double theirs = named ? unit_seconds(named) : 0, ours = unit_seconds(value->unit);
        if (theirs > 0 && ours > 0 && theirs != ours)
            reading_warn(reading, "\"%s\" is read as %s, but its name says %s", value->field, value->unit,
                         named);
    }
}

int mapper_start(struct mapper **started, struct reading *reading, const struct mapping *mapping,
                 struct error *err) {
    struct arena *arena = reading->arena;
    const struct read_options *options = reading->options;
    struct mapper *mapper = ARENA_NEW(arena, struct mapper);
    *started = mapper;
    *mapper = (struct mapper){.reading = reading,
                              .mapping = mapping,
                              .name = options->name ? name_template(arena, options) : mapping->name,
                              .default_name = options->plot_name ? options->plot_name : options->default_row,
                              .taken = mapping_fields(arena, mapping, options),
                              .param_of_field.arena = arena,
                              .rows = {reading, mapping}};
    if (!mapper->default_name)
        mapper->default_name =
            mapping->fallback_name ? mapping->fallback_name : reading_file_stem(reading, "stdin");

    if (mapping->is_users)
        warn_of_other_units(reading, mapping);
    if (mapping->is_users)
        mapper->unseen = mapping_fields(arena, mapping, options);
    else if (options->name)
        template_list_fields(arena, &mapper->unseen, mapper->name);
    EACH (param, &options->params)
        LIST_PUSH(arena, &mapper->unseen, *param);
    if (mapping->is_users && mapping->sources == FROM_TEXT) /* its groups are checked, and may be optional */
        mapper->unseen.count = 0;

    size_t rules = 0;
    while (mapping->statuses && mapping->statuses[rules].field)
        rules++;
    mapper->status_patterns = ARENA_ARRAY(arena, const struct pattern *, rules + 1);
    for (size_t i = 0; i < rules; i++)
        if (pattern_compile(arena, &mapper->status_patterns[i], mapping->statuses[i].pattern, err))
            return -1;
    if (mapping->split && extractor_compile(arena, &mapper->split, mapping->split, err))
        return -1;
    return mapping->params ? extractor_compile(arena, &mapper->params, mapping->params, err) : 0;
}

static void note_seen_fields(struct mapper *mapper, const struct fields *record) {
    struct arena *arena = mapper->reading->arena;
    size_t kept = 0;
    EACH (name, &mapper->unseen)
        if (!fields_find(record, *name))
            mapper->unseen.items[kept++] = *name;
    mapper->unseen.count = kept;
    for (const struct fields *scope = mapper->first_names.count ? NULL : record; kept && scope;
         scope = scope->outer)
        EACH (field, scope)
            LIST_PUSH(arena, &mapper->first_names, arena_copy(arena, (*field)->name));
}

static int find_param_name(struct mapper *mapper, const char **param, const char *field, struct error *err) {
    struct arena *arena = mapper->reading->arena;
    *param = map_get(&mapper->param_of_field, field);
    if (*param)
        return 0;
    struct pairs groups = {0};
    int found = strings_contain(&mapper->taken, field)
                    ? 0
                    : extractor_next(mapper->params, arena, field, &(size_t){0}, &groups, err);
    field = arena_copy(arena, field);
    *param = found > 0 ? pairs_get(&groups, "param") : "";
    *param = *param ? *param : field;
    map_add(&mapper->param_of_field, field, *param);
    return found < 0 ? -1 : 0;
}

static int find_params(struct mapper *mapper, struct pairs *params, const struct fields *record,
                       struct error *err) {
    const struct strings *given = &mapper->reading->options->params;
    EACH (name, given)
        if (*fields_text(record, *name))
            pairs_set(record->arena, params, *name, fields_text(record, *name));
    if (given->count || !mapper->params)
        return 0;
    EACH (field, record) {
        const char *param;
        if (find_param_name(mapper, &param, (*field)->name, err))
            return -1;
        const char *text =
            *param && !json_is_object((*field)->json) ? fields_text(record, (*field)->name) : "";
        if (*text)
            pairs_set(record->arena, params, param, text);
        if (params->count > MOST_NAMED_VALUES)
            return fail_input(err, "has more than %d params", MOST_NAMED_VALUES);
    }
    return 0;
}

static int find_status(const struct mapper *mapper, struct mapped_value *value, const struct fields *record,
                       struct error *err) {
    for (size_t i = 0; mapper->status_patterns[i]; i++) {
        const struct status_rule *rule = &mapper->mapping->statuses[i];
        const char *text = fields_text(record, rule->field);
        int found = *text ? pattern_search(mapper->status_patterns[i], text, err) : 0;
        if (found < 0)
            return -1;
        if (found) {
            value->status = rule->status;
            value->reason = arena_printf(record->arena, "%s: %s", rule->field,
                                         text_shorten(record->arena, text, LONGEST_REASON));
            break;
        }
    }
    return 0;
}

/* The rank goes by the value's rule, and then by the metric's. */
static void describe_value(const struct mapping *mapping, struct mapped_value *value,
                           const struct value_rule *rule, const struct fields *record) {
    enum { RANKS_OF_A_RULE = 100 };
    value->metric = fields_fill(record, rule->metric);
    value->unit = fields_fill(record, rule->unit);
    value->better = direction_named(fields_fill(record, rule->better));
    value->factor = mapping->rescale ? mapping->rescale(&value->unit) : 1;
    value->rank = (size_t)(rule - mapping->values) * RANKS_OF_A_RULE;
    for (const struct metric_rule *known = mapping->metrics; known && known->name; known++, value->rank++)
        if (text_equal(known->name, value->metric)) {
            value->metric = known->metric;
            value->unit = *value->unit || !known->unit ? value->unit : known->unit;
            break;
        }
    if (!*value->metric)
        value->metric = unit_metric(value->unit);
}

static int take_case(struct mapper *mapper, struct fields *record, struct error *err) {
    const struct mapping *mapping = mapper->mapping;
    if (mapping->adjust && !mapping->adjust(record))
        return 0;
    note_seen_fields(mapper, record);
    const char *name = fields_fill(record, mapper->name), *device = fields_fill(record, mapping->device);
    struct row row = {.name = *name ? name : mapper->default_name, .device = *device ? device : NULL};
    struct mapped_value value = {0};
    if (find_params(mapper, &row.params, record, err) || find_status(mapper, &value, record, err))
        return -1;
    for (const struct value_rule *rule = mapping->values; rule->field; rule++) {
        if (!fields_find(record, rule->field))
            continue;
        describe_value(mapping, &value, rule, record);
        if (mapped_rows_hold(&mapper->rows, &row, &value, record, rule->field, err))
            return -1;
    }
    return 0;
}

struct cases {
    LIST_OF(struct fields *);
    struct map by_groups;
};

/* A case has the fields of its record too, but only its own become params. */
static struct fields *case_for(struct cases *cases, const struct fields *record, const struct pairs *groups) {
    const struct pairs others = pairs_with(record->arena, groups, "field", NULL);
    const char *key = row_key(record->arena, &(struct row){.params = others});
    struct fields *part = map_get(&cases->by_groups, key);
    if (part)
        return part;
    part = ARENA_NEW(record->arena, struct fields);
    *part = (struct fields){.arena = record->arena,
                            .outer = record,
                            .line = record->line,
                            .is_from_spreadsheet = record->is_from_spreadsheet};
    EACH (group, &others)
        fields_set(part, group->key, group->value);
    map_add(&cases->by_groups, key, part);
    LIST_PUSH(record->arena, cases, part);
    return part;
}

int mapper_take(void *context, struct fields *record, struct error *err) {
    struct mapper *mapper = context;
    if (!mapper->split)
        return take_case(mapper, record, err);
    struct cases cases = {.by_groups.arena = record->arena};
    EACH (field, record) {
        struct pairs groups;
        int found = extractor_next(mapper->split, record->arena, (*field)->name, &(size_t){0}, &groups, err);
        if (found < 0)
            return -1;
        if (!found)
            continue;
        struct named_field moved = **field;
        moved.name = pairs_get(&groups, "field") ? pairs_get(&groups, "field") : "value";
        fields_put(case_for(&cases, record, &groups), moved);
    }
    EACH (part, &cases)
        if (take_case(mapper, *part, err))
            return -1;
    return 0;
}

int mapper_finish(struct mapper *mapper, struct error *err) {
    struct reading *reading = mapper->reading;
    if (mapper->unseen.count && mapper->first_names.count)
        return fail_input(err, "%s: no record has the field \"%s\"%s", reading->name, mapper->unseen.items[0],
                          text_suggest(reading->arena, mapper->unseen.items[0], &mapper->first_names));
    return mapped_rows_add(&mapper->rows, err);
}
