#include "model/codec.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/pairs.h"

/* NULL unless the value is a string, a number or a boolean. */
static const char *scalar_text(struct arena *arena, const json_t *value) {
    if (json_is_integer(value))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return arena_printf(arena, "%.*g", codec_digits_for(json_real_value(value)), json_real_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return arena_copy(arena, json_string_value(value));
}

static const char *json_text(struct arena *arena, const json_t *value) {
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    const char *text = arena_copy(arena, dumped ? dumped : "null");
    free(dumped);
    return text;
}

static int wrong_type(struct arena *arena, const char *wanted, const json_t *value, struct error *err) {
    return fail_input(err, "must be %s, not %s", wanted, text_shorten(arena, json_text(arena, value), 40));
}

static int read_numbers(struct arena *arena, struct numbers *list, const json_t *array, struct error *err) {
    if (!json_is_array(array))
        return wrong_type(arena, "an array of numbers", array, err);
    *list =
        (struct numbers){ARENA_ARRAY(arena, double, json_array_size(array)), json_array_size(array), true};
    for (size_t i = 0; i < list->count; i++) {
        if (!json_is_number(json_array_get(array, i)))
            return wrong_type(arena, "numbers only", json_array_get(array, i), err);
        list->items[i] = json_number_value(json_array_get(array, i));
    }
    return 0;
}

static int read_strings(struct arena *arena, struct strings *list, const json_t *array, struct error *err) {
    if (!json_is_array(array))
        return wrong_type(arena, "an array of strings", array, err);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_is_string(json_array_get(array, i)))
            return wrong_type(arena, "strings only", json_array_get(array, i), err);
        LIST_PUSH(arena, list, scalar_text(arena, json_array_get(array, i)));
    }
    return 0;
}

static int read_pairs(struct arena *arena, struct pairs *pairs, json_t *object, struct error *err) {
    if (!json_is_object(object))
        return wrong_type(arena, "an object", object, err);
    if (json_object_size(object) > MOST_NAMED_VALUES)
        return fail_input(err, "has more than %d entries", MOST_NAMED_VALUES);
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const char *text = scalar_text(arena, value);
        if (!text)
            return fail_input(err, "\"%s\" must be a string, a number or a boolean", key);
        pairs_set(arena, pairs, arena_copy(arena, key), text);
    }
    return 0;
}

static int read_lists(struct arena *arena, struct named_lists *lists, json_t *object, struct error *err) {
    if (!json_is_object(object))
        return wrong_type(arena, "an object", object, err);
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        struct named_list list = {.name = arena_copy(arena, key)};
        const char *text = scalar_text(arena, value);
        if (text)
            LIST_PUSH(arena, &list.values, text);
        else if (read_strings(arena, &list.values, value, err))
            return fail_within(err, "\"%s\"", key);
        LIST_PUSH(arena, lists, list);
    }
    return 0;
}

static int read_choice(struct arena *arena, int *choice, const char *const *names, const json_t *value,
                       struct error *err) {
    if (!json_is_string(value))
        return wrong_type(arena, "a string", value, err);
    const char *word = json_string_value(value);
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(names[*choice], word) == 0)
            return 0;
    struct strings known = {0};
    for (; *names; names++)
        if (**names)
            LIST_PUSH(arena, &known, *names);
    return fail_input(err, "\"%.40s\" is unknown%s", word, text_suggest(arena, word, &known));
}

static int read_fields(struct arena *arena, const struct schema *schema, void *record, json_t *object,
                       struct error *err);

static int read_list(struct arena *arena, const struct schema *schema, void *member, const json_t *array,
                     struct error *err) {
    if (!json_is_array(array))
        return wrong_type(arena, "an array", array, err);
    size_t count = json_array_size(array);
    struct {
        LIST_OF(char);
    } list = {arena_alloc(arena, count, schema->size), count, count};
    memcpy(member, &list, sizeof list);
    for (size_t i = 0; i < count; i++)
        if (read_fields(arena, schema, list.items + i * schema->size, json_array_get(array, i), err))
            return fail_within(err, "item %zu", i + 1);
    return 0;
}

static void read_slips(struct arena *arena, struct slips *slips, const struct strings *names,
                       json_t *object) {
    enum { MOST_KEYS_COMPARED = 100 };
    size_t compared = 0;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (compared++ == MOST_KEYS_COMPARED)
            return;
        const char *meant = strings_contain(names, key) ? NULL : text_nearest(key, names);
        if (meant && !json_object_get(object, meant))
            LIST_PUSH(
                arena, slips,
                (struct slip){arena_copy(arena, key), meant, arena_copy(arena, json_string_value(value))});
    }
}

static int read_member(struct arena *arena, const struct field *field, void *member, json_t *value,
                       struct error *err) {
    double number = json_number_value(value);
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_LABEL:
        *(const char **)member = scalar_text(arena, value);
        if (json_is_string(value) || (field->kind == FIELD_LABEL && json_is_number(value)))
            return 0;
        return wrong_type(arena, "a string", value, err);
    case FIELD_JSON:
        *(const char **)member = json_text(arena, value);
        return 0;
    case FIELD_BOOL:
        *(bool *)member = json_is_true(value);
        return json_is_boolean(value) ? 0 : wrong_type(arena, "true or false", value, err);
    case FIELD_COUNT:
        if (!json_is_number(value) || number < 0 || number >= INT_MAX || number != (int)number)
            return wrong_type(arena, "a count", value, err);
        *(int *)member = (int)number;
        return 0;
    case FIELD_SECONDS:
        *(double *)member = number;
        if (!json_is_number(value) || number < 0 || number > 1e12)
            return wrong_type(arena, "a number of seconds", value, err);
        return 0;
    case FIELD_REAL:
        *(double *)member = number;
        return json_is_number(value) ? 0 : wrong_type(arena, "a number", value, err);
    case FIELD_NUMBER:
        *(struct number *)member = (struct number){number, true};
        return json_is_number(value) ? 0 : wrong_type(arena, "a number", value, err);
    case FIELD_NUMBERS:
        return read_numbers(arena, member, value, err);
    case FIELD_DATE:
        return json_is_string(value) ? date_parse(member, json_string_value(value), err)
                                     : wrong_type(arena, "an RFC 3339 date", value, err);
    case FIELD_CHOICE:
        return read_choice(arena, member, field->detail, value, err);
    case FIELD_STRINGS:
        return read_strings(arena, member, value, err);
    case FIELD_PAIRS:
        return read_pairs(arena, member, value, err);
    case FIELD_RARE_PAIRS:
        *(struct pairs **)member = ARENA_NEW(arena, struct pairs);
        return read_pairs(arena, *(struct pairs **)member, value, err);
    case FIELD_LISTS:
        return read_lists(arena, member, value, err);
    case FIELD_OBJECT:
    case FIELD_INLINE:
        return read_fields(arena, field->detail, member, value, err);
    case FIELD_LIST:
        return read_list(arena, field->detail, member, value, err);
    case FIELD_SLIPS:
        read_slips(arena, member, field->detail, value);
        return 0;
    }
    return 0;
}

static int read_fields(struct arena *arena, const struct schema *schema, void *record, json_t *object,
                       struct error *err) {
    if (!json_is_object(object))
        return wrong_type(arena, "a JSON object", object, err);
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        bool takes_whole_object = field->kind == FIELD_INLINE || field->kind == FIELD_SLIPS;
        json_t *value = takes_whole_object ? object : json_object_get(object, field->name);
        if (!value || json_is_null(value)) {
            if (field->presence == REQUIRED)
                return fail_input(err, "\"%s\" is missing", field->name);
        } else if (read_member(arena, field, (char *)record + field->offset, value, err)) {
            return field->kind == FIELD_INLINE ? -1 : fail_within(err, "\"%s\"", field->name);
        }
    }
    return schema->check ? schema->check(record, err) : 0;
}

static int check_format(const struct format *format, const json_t *object, struct error *err) {
    double version = json_number_value(json_object_get(object, "version"));
    if (!text_equal(json_string_value(json_object_get(object, "format")), format->name))
        return fail_input(err, "is not a %s: it lacks that \"format\"", format->name);
    if (version < 1)
        return fail_input(err, "is not a %s: it lacks a \"version\" that is a number, such as 1",
                          format->name);
    if (version > format->version)
        return fail_input(
            err, "%s version %g is newer than version %d, the last that kernlap %s reads; upgrade kernlap",
            format->name, version, format->version, KERNLAP_VERSION);
    return 0;
}

static json_t *parse(const char *json, size_t length, struct error *err) {
    json_error_t problem;
    json_t *value = json_loadb(json, length, JSON_REJECT_DUPLICATES, &problem);
    if (!value && json_error_code(&problem) == json_error_numeric_overflow) /* an integer past 2^63 */
        value = json_loadb(json, length, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
    if (value)
        return value;
    const char *hint = strcasestr(problem.text, "'nan'") || strcasestr(problem.text, "'inf")
                           ? "; a value must be a finite number"
                           : "";
    if (problem.line > 1)
        error_set(err, EXIT_BAD_INPUT, "not valid JSON at line %d: %s%s", problem.line, problem.text, hint);
    else
        error_set(err, EXIT_BAD_INPUT, "not valid JSON: %s%s", problem.text, hint);
    return NULL;
}

int codec_read(struct arena *arena, const struct format *format, const struct schema *schema, void *record,
               const char *json, size_t length, struct error *err) {
    json_t *object = parse(json, length, err);
    if (!object)
        return -1;
    int result = format ? check_format(format, object, err) : 0;
    if (result == 0)
        result = read_fields(arena, schema, record, object, err);
    json_decref(object);
    return result;
}

/* 0 unless one of the words starts here. */
static size_t nan_length(const char *at, size_t room) {
    static const char *const words[] = {"-infinity", "infinity", "-inf", "inf", "-nan", "nan"};
    if (*at != '-' && tolower((unsigned char)*at) != 'i' && tolower((unsigned char)*at) != 'n')
        return 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) <= room && strncasecmp(at, words[i], strlen(words[i])) == 0)
            return strlen(words[i]);
    return 0;
}

struct text codec_without_nan(struct arena *arena, const char *json, size_t length) {
    struct text out = {.arena = arena};
    size_t copied = 0;
    bool in_string = false;
    for (size_t at = 0; at < length; at++) {
        size_t word = in_string ? 0 : nan_length(json + at, length - at);
        if (word) {
            text_add_bytes(&out, json + copied, at - copied);
            text_add(&out, "null");
            copied = at + word;
            at = copied - 1;
        } else {
            in_string ^= json[at] == '"';
            at += in_string && json[at] == '\\';
        }
    }
    text_add_bytes(&out, json + copied, length - copied);
    return out;
}
