/* hyperfine's --export-json. With --ignore-failure it times a command that failed like any other. */
#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

static bool is_document(json_t *document) {
    return member_exists(json_array_get(json_object_get(document, "results"), 0), "command");
}

/* NULL if every run ended well. */
static const char *failure_of(struct arena *arena, const json_t *codes) {
    for (size_t i = 0; i < json_array_size(codes); i++) {
        const json_t *code = json_array_get(codes, i);
        if (json_is_null(code))
            return arena_printf(arena, "a signal ended run %zu", i + 1);
        if (!text_equal(value_label(arena, code), "0"))
            return arena_printf(arena, "run %zu ended with exit status %s", i + 1, value_label(arena, code));
    }
    return NULL;
}

static int measure(struct arena *arena, struct row *row, const json_t *result, struct error *err) {
    const json_t *times = json_object_get(result, "times");
    struct samples samples = {0};
    for (size_t i = 0; i < json_array_size(times); i++) {
        if (!json_is_number(json_array_get(times, i)))
            return fail_input(err, "\"times\" must hold numbers only");
        LIST_PUSH(arena, &samples, json_number_value(json_array_get(times, i)));
    }
    if (member_number(&row->value, result, "median", err))
        return -1;
    row_take_samples(row, &samples);
    if (!row->value.known && member_number(&row->value, result, "mean", err))
        return -1;
    return row->value.known ? 0 : fail_input(err, "has no \"median\", \"times\" or \"mean\"");
}

static int add_result(struct reading *reading, const json_t *result, struct error *err) {
    struct row row = {.name = "unnamed", .unit = "s"};
    bool has_empty_name =
        text_equal(member_text(result, "command"), "") && json_is_string(json_object_get(result, "command"));
    if (!has_empty_name && member_name(&row.name, result, "command", err))
        return -1;
    const char *key;
    json_t *parameters = json_object_get(result, "parameters"), *value;
    if (json_object_size(parameters) > MOST_NAMED_VALUES)
        return fail_input(err, "has more than %d \"parameters\"", MOST_NAMED_VALUES);
    json_object_foreach (parameters, key, value)
        pairs_set(reading->arena, &row.params, key, value_label(reading->arena, value));
    const char *failure = failure_of(reading->arena, json_object_get(result, "exit_codes"));
    if (failure)
        return reading_add_unmeasured(reading, &row, STATUS_FAILED, failure, err);
    return measure(reading->arena, &row, result, err) ? -1 : reading_add(reading, &row, err);
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    json_t *list;
    if (member_array(&list, document, "results", err))
        return -1;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (add_result(reading, json_array_get(list, i), err))
            return fail_within(err, "result %zu", i + 1);
    return 0;
}

const struct reader hyperfine_reader = {
    .name = "hyperfine", .file_endings = ".json", .is_document = is_document, .read_document = read_document};
