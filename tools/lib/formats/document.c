#include "formats/document.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* What follows `window.BENCHMARK_DATA =`, or else the text itself. */
static const char *after_assignment(const char *text) {
    const char *at = text + strspn(text, BLANKS);
    if (!text_starts_with(at, "window."))
        return at;
    while (isalnum((unsigned char)*at) || *at == '.' || *at == '_' || *at == ' ')
        at++;
    return *at == '=' ? at + 1 + strspn(at + 1, BLANKS) : text;
}

bool documents_start(const char *text) {
    const char *at = after_assignment(text);
    /* A table's title may start with a bracket too. */
    return *at == '{' || (*at == '[' && strchr("{[]", at[1 + strspn(at + 1, BLANKS)]));
}

static size_t line_at(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

/* Checks the limits before any memory is spent. Sets `has_nan` if a bare word may be NaN or Infinity. */
static int survey(bool *has_nan, const char *name, const char *text, struct error *err) {
    size_t depth = 0, values = 0;
    bool in_string = false;
    for (const char *at = after_assignment(text); *at; at++) {
        in_string ^= *at == '"';
        if (in_string) {
            at += *at == '\\' && at[1];
            continue;
        }
        bool opens = *at == '{' || *at == '[';
        depth = opens ? depth + 1 : depth - (depth && (*at == '}' || *at == ']'));
        values += opens || *at == ',';
        *has_nan |= *at == 'N' || *at == 'I' || *at == 'i' || (*at == 'n' && at[1] == 'a');
        if (depth > DEEPEST_JSON)
            return fail_input(err, "%s:%zu: is nested more than %d deep", name, line_at(text, at),
                              DEEPEST_JSON);
        if (values > MOST_JSON_VALUES)
            return fail_input(err, "%s: holds more than %d values", name, MOST_JSON_VALUES);
    }
    return 0;
}

int documents_check_limits(const char *name, const char *text, struct error *err) {
    return survey(&(bool){false}, name, text, err);
}

static int parse_all(json_t *documents, const char *name, const char *text, size_t length,
                     struct error *err) {
    enum { FLAGS = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK };
    for (const char *at = after_assignment(text); *at;) {
        json_error_t problem;
        json_t *document = json_loadb(at, length - (size_t)(at - text), FLAGS, &problem);
        if (!document) {
            bool cut = json_error_code(&problem) == json_error_premature_end_of_input ||
                       at + problem.position >= text + length;
            bool encoding = json_error_code(&problem) == json_error_invalid_utf8;
            return fail_input(err, "%s:%zu: not valid JSON: %s%s", name,
                              line_at(text, at) + (size_t)(problem.line > 0 ? problem.line - 1 : 0),
                              problem.text,
                              encoding ? "; save the file as UTF-8"
                              : cut    ? "; the file seems to be cut short"
                                       : "");
        }
        json_array_append_new(documents, document);
        at += problem.position;
        /* Files that are joined without a newline leave the second one's mark here. */
        at += strspn(at, BLANKS ";" BYTE_ORDER_MARK);
    }
    return 0;
}

int documents_parse(json_t **documents, const char *name, const char *text, size_t length,
                    struct error *err) {
    bool has_nan = false;
    *documents = json_array();
    if (survey(&has_nan, name, text, err))
        return -1;
    if (!has_nan)
        return parse_all(*documents, name, text, length, err);
    struct arena scratch = {0};
    struct text clean = codec_without_nan(&scratch, text, length);
    int result = parse_all(*documents, name, text_string(&clean), clean.length, err);
    arena_free(&scratch);
    return result;
}

bool member_exists(const json_t *object, const char *key) {
    return json_object_get(object, key) != NULL;
}

const char *member_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? text : NULL;
}

int value_number(struct number *number, const json_t *value, struct error *err) {
    *number = (struct number){json_number_value(value), json_is_number(value)};
    if (!value || json_is_null(value) || number->known)
        return 0;
    const char *text = json_string_value(value);
    if (!text)
        return fail_input(err, "must be a number");
    char *end;
    double parsed = strtod(text, &end);
    if (end == text || end[strspn(end, BLANKS)] || strpbrk(text, "xX"))
        return fail_input(err, "must be a number, not \"%.40s\"", text);
    if (isfinite(parsed))
        *number = (struct number){parsed, true};
    return 0;
}

int member_number(struct number *number, const json_t *object, const char *key, struct error *err) {
    return value_number(number, json_object_get(object, key), err) ? fail_within(err, "\"%s\"", key) : 0;
}

int member_name(const char **name, const json_t *object, const char *key, struct error *err) {
    *name = member_text(object, key);
    return *name ? 0 : fail_input(err, "\"%s\" is missing, empty or not a string", key);
}

int member_array(json_t **array, const json_t *object, const char *key, struct error *err) {
    *array = json_object_get(object, key);
    return json_is_array(*array) ? 0 : fail_input(err, "\"%s\" is missing or not an array", key);
}

const char *number_label(struct arena *arena, double number) {
    if (number == trunc(number) && fabs(number) < 1e18)
        return arena_printf(arena, "%.0f", number);
    return arena_printf(arena, "%.*g", codec_digits_for(number), number);
}

static void add_label(struct text *label, const json_t *value) {
    if (json_is_array(value)) {
        text_add(label, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            text_add(label, i ? ", " : "");
            add_label(label, json_array_get(value, i));
        }
        text_add(label, "]");
    } else if (json_is_string(value) || json_is_number(value)) {
        text_add(label, value_label(label->arena, value));
    } else {
        char *dumped = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
        text_add(label, dumped ? dumped : "null");
        free(dumped);
    }
}

const char *value_label(struct arena *arena, const json_t *value) {
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_number(value))
        return number_label(arena, json_number_value(value));
    struct text label = {.arena = arena};
    add_label(&label, value);
    return label.bytes;
}
