/* Proposes a mapping for a table or JSON, from the names of its fields and what they hold. */
#include <string.h>
#include <strings.h>

#include "formats/console.h"
#include "formats/mapped_rows.h"
#include "formats/proposal.h"
#include "formats/unit_names.h"

enum { MOST_RECORDS = 1000, MOST_FIELDS = 200, MOST_LINES = 200, BYTES_LOOKED_AT = 1 << 14 };

struct seen_field {
    const char *name, *first_text;
    const char *unit; /* NULL unless it is a measurement */
    bool has_words, has_numbers, has_long_fractions, varies;
};

struct field_survey {
    struct arena *arena;
    LIST_OF(struct seen_field *);
    struct map by_name;
    size_t records;
};

static bool has_word(const char *name, const char *const *words) {
    for (const char *at = name; *at; at += *at != '\0') {
        size_t length = strcspn(at, "_-. (");
        for (const char *const *word = words; *word; word++)
            if (strlen(*word) == length && strncasecmp(at, *word, length) == 0)
                return true;
        at += length;
    }
    return false;
}

bool name_is_incidental(const char *name) {
    return has_word(name, NAMES("pid", "id", "index", "seed", "date", "time", "timestamp", "host", "hostname",
                                "iter", "iters", "iterations", "runs", "rounds", "samples", "calls", "commit",
                                "warmup", "reps", "repeats", "version", "device", "err", "error", "diff",
                                "speedup", "std", "stddev"));
}

static void note_field(struct field_survey *survey, const struct fields *record,
                       const struct named_field *field) {
    struct arena *arena = survey->arena;
    const char *text = fields_text(record, field->name), *number, *unit;
    struct seen_field *seen = map_get(&survey->by_name, field->name);
    if (!seen) {
        seen = ARENA_NEW(arena, struct seen_field);
        seen->name = arena_copy(arena, field->name);
        seen->first_text = arena_copy(arena, text);
        map_add(&survey->by_name, seen->name, seen);
        LIST_PUSH(arena, survey, seen);
    }
    seen->varies |= !text_equal(text, seen->first_text);
    bool are_samples =
        json_is_number(json_array_get(field->json, 0)) && unit_in_name(record->arena, seen->name);
    bool is_number = cell_split_number(record->arena, are_samples ? "0" : text, &number, &unit);
    if (is_number && !seen->unit && !has_word(seen->name, NAMES("timestamp", "timeout", "date")))
        seen->unit =
            arena_copy(arena, word_is_time_or_rate(unit) ? unit : unit_in_name(record->arena, seen->name));
    seen->has_words |= !is_number && !csv_is_no_number(text);
    seen->has_numbers |= is_number;
    seen->has_long_fractions |= is_number && strpbrk(number, ".e") && strlen(number) > strlen("0.5");
}

static int note_record(void *context, struct fields *record, struct error *err) {
    struct field_survey *survey = context;
    if (++survey->records > MOST_RECORDS)
        return fail_input(err, "that is enough");
    for (size_t i = 0; i < record->count && survey->count < MOST_FIELDS; i++)
        if (!json_is_object(record->items[i]->json))
            note_field(survey, record, record->items[i]);
    return 0;
}

/* The first time is gated, as a median or a mean if there is one; else the first rate. */
static int merit_of(const struct seen_field *field) {
    bool is_typical = has_word(field->name, NAMES("median", "p50", "mean", "avg"));
    bool is_extreme =
        has_word(field->name, NAMES("min", "max", "std", "stddev", "p90", "p95", "p99", "compile"));
    return !field->unit ? 0 : is_extreme ? 1 : unit_seconds(field->unit) > 0 ? 3 + is_typical : 2;
}

static bool propose_from(const struct field_survey *survey, struct read_options *proposal) {
    struct arena *arena = survey->arena;
    const struct seen_field *gated = NULL;
    EACH (field, survey)
        if (merit_of(*field) > (gated ? merit_of(gated) : 0))
            gated = *field;
    if (!gated)
        return false;
    LIST_PUSH(arena, &proposal->values,
              arena_printf(arena, "%s:%s:%s", gated->name, unit_metric(gated->unit), gated->unit));
    EACH (each, survey) {
        const struct seen_field *field = *each;
        const char *metric = text_equal(field->name, field->unit) ? metric_for_unit(field->unit)
                                                                  : text_slug(arena, field->name, 60);
        bool is_setting = !field->has_long_fractions && !name_is_incidental(field->name) &&
                          (field->has_words || field->has_numbers) && !strpbrk(field->name, ",{");
        if (field->unit && field != gated)
            LIST_PUSH(arena, &proposal->values,
                      arena_printf(arena, "%s:%s%s:%s", field->name, metric,
                                   text_equal(metric, unit_metric(gated->unit)) ? "_2" : "", field->unit));
        else if (!field->unit && is_setting && field->has_words && !proposal->name)
            proposal->name = field->name;
        else if (!field->unit && is_setting && field->varies)
            LIST_PUSH(arena, &proposal->params, field->name);
    }
    return true;
}

static bool propose_records_at(struct reading *reading, struct read_options *proposal, const json_t *document,
                               const char *path) {
    struct field_survey survey = {.arena = reading->arena, .by_name.arena = reading->arena};
    *proposal = (struct read_options){.format = "json", .records = *path ? path : NULL};
    records_of_json(reading, &(struct mapping){.records = path}, document, note_record, &survey,
                    &(struct error){0});
    if (text_ends_with(path, "{key}"))
        proposal->name = "key";
    return (!proposal->name || survey.records > 1) && propose_from(&survey, proposal);
}

/* The records are the first array of objects that has a measurement, else an object's members, else the
 * object. */
static bool propose_below(struct reading *reading, struct read_options *proposal, const json_t *document,
                          const json_t *value, const char *path, size_t *tries_left) {
    json_t *object = (json_t *)(json_is_array(value) ? json_array_get(value, 0) : value), *member;
    const char *key, *prefix = *path ? arena_printf(reading->arena, "%s.", path) : "";
    if (!json_is_object(object) || !*tries_left)
        return false;
    --*tries_left;
    if (json_is_array(value) && propose_records_at(reading, proposal, document, path))
        return true;
    bool are_all_objects = true;
    json_object_foreach (object, key, member)
        are_all_objects &= json_is_object(member);
    if (are_all_objects &&
        propose_records_at(reading, proposal, document, arena_printf(reading->arena, "%s{key}", prefix)))
        return true;
    json_object_foreach (object, key, member)
        if (propose_below(reading, proposal, document, member,
                          arena_printf(reading->arena, "%s%s", prefix, key), tries_left))
            return true;
    return false;
}

bool propose_for_json(struct reading *reading, struct read_options *proposal, const json_t *document) {
    size_t tries_left = 20;
    return propose_below(reading, proposal, document, document, "", &tries_left) ||
           propose_records_at(reading, proposal, document, "");
}

static bool has_only_names(void *arena, const struct strings *cells) {
    const char *number, *unit;
    EACH (cell, cells)
        if (cell_split_number(arena, *cell, &number, &unit) || strchr(*cell, '='))
            return false;
    return csv_filled_cells(cells) >= 2;
}

static bool is_header_here(struct csv_table *table, const char *separators, struct arena *scratch) {
    struct strings cells;
    const char *number, *unit;
    if (!csv_try_header(table, separators, has_only_names, scratch))
        return false;
    while (*table->at && (console_is_rule(table->at) || strchr("\r\n", *table->at)))
        table->at = console_next_line(table->at);
    if (csv_take_cells(table, scratch, &cells, &(struct error){0}) || cells.count != table->raw_header.count)
        return false;
    EACH (cell, &cells)
        if (cell_split_number(scratch, *cell, &number, &unit))
            return true;
    return false;
}

struct strings propose_header(struct reading *reading, const char *text) {
    struct strings header = {0};
    for (size_t i = 0; *text && i < MOST_LINES && !header.count; i++, text = console_next_line(text)) {
        struct arena scratch = {0};
        const char *start = arena_copy_bytes(&scratch, text, strnlen(text, BYTES_LOOKED_AT));
        struct csv_table parted = {.reading = reading, .at = start};
        struct csv_table aligned = {.reading = reading, .at = console_table_with_tabs(&scratch, &start)};
        if (is_header_here(&parted, CSV_SEPARATORS, &scratch))
            header = parted.header;
        else if (strstr(console_line(&scratch, text), "  ") && is_header_here(&aligned, "\t", &scratch))
            header = aligned.header;
        arena_free(&scratch);
    }
    return header;
}

bool propose_for_table(struct reading *reading, struct read_options *proposal, const char *text) {
    struct field_survey survey = {.arena = reading->arena, .by_name.arena = reading->arena};
    struct strings header = propose_header(reading, text);
    if (!header.count)
        return false;
    const struct mapping mapping = {.required = NAMES(header.items[0], header.items[header.count - 1])};
    *proposal = (struct read_options){.format = "table"};
    records_of_table(reading, &mapping, text, note_record, &survey, &(struct error){0});
    return propose_from(&survey, proposal);
}

static struct strings strings_copy(struct arena *arena, const struct strings *list) {
    struct strings copy = {0};
    EACH (item, list)
        LIST_PUSH(arena, &copy, arena_copy(arena, *item));
    return copy;
}

struct read_options proposal_copy(struct arena *arena, const struct read_options *proposal) {
    return (struct read_options){.format = proposal->format,
                                 .patterns = strings_copy(arena, &proposal->patterns),
                                 .values = strings_copy(arena, &proposal->values),
                                 .records = arena_copy(arena, proposal->records),
                                 .name = arena_copy(arena, proposal->name),
                                 .params = strings_copy(arena, &proposal->params)};
}

static void add_option(struct text *out, const char *name, const char *value) {
    if (!value || !*value)
        return;
    bool is_plain =
        !value[strspn(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:,")];
    text_add(out, arena_printf(out->arena, "%s--%s %s", out->length ? " " : "", name, is_plain ? "" : "'"));
    for (; *value; value++)
        text_add(out, *value == '\'' ? "'\\''" : (const char[]){*value, '\0'});
    text_add(out, is_plain ? "" : "'");
}

const char *proposal_as_options(struct arena *arena, const struct read_options *proposal) {
    struct text out = {.arena = arena};
    add_option(&out, "from", proposal->format);
    add_option(&out, "records", proposal->records);
    EACH (pattern, &proposal->patterns)
        add_option(&out, "pattern", *pattern);
    add_option(&out, "name", proposal->name);
    add_option(&out, "params", strings_join(arena, &proposal->params, ","));
    EACH (value, &proposal->values)
        add_option(&out, "value", *value);
    return text_string(&out);
}
