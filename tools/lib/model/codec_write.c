#include "model/codec.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/pairs.h"

struct writer {
    struct arena scratch;
    int digits; /* jansson takes one precision for a whole document */
};

int codec_digits_for(double value) {
    for (int digits = 15; digits < 17; digits++) {
        char text[40];
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            return digits;
    }
    return 17;
}

static json_t *from_number(struct writer *writer, double value) {
    if (value == trunc(value) && fabs(value) < 1e15)
        return json_integer((json_int_t)value);
    int digits = codec_digits_for(value);
    writer->digits = digits > writer->digits ? digits : writer->digits;
    return json_real(value);
}

static json_t *from_text(struct writer *writer, const char *text) {
    json_t *string = json_string(text ? text : "");
    return string ? string : json_string(text_valid_utf8(&writer->scratch, text));
}

static json_t *from_strings(struct writer *writer, const struct strings *list) {
    json_t *array = json_array();
    EACH (item, list)
        json_array_append_new(array, from_text(writer, *item));
    return array;
}

static json_t *from_numbers(struct writer *writer, const struct numbers *list) {
    json_t *array = json_array();
    EACH (item, list)
        json_array_append_new(array, from_number(writer, *item));
    return array;
}

static json_t *from_pairs(struct writer *writer, const struct pairs *pairs) {
    json_t *object = json_object();
    EACH (pair, pairs)
        json_object_set_new(object, pair->key, from_text(writer, pair->value));
    return object;
}

static json_t *from_lists(struct writer *writer, const struct named_lists *lists) {
    json_t *object = json_object();
    EACH (list, lists)
        json_object_set_new(object, list->name,
                            list->values.count == 1 ? from_text(writer, list->values.items[0])
                                                    : from_strings(writer, &list->values));
    return object;
}

static json_t *add_fields(struct writer *writer, json_t *object, const struct schema *schema,
                          const void *record);

static json_t *from_list(struct writer *writer, const struct schema *schema, const void *member) {
    struct {
        LIST_OF(const char);
    } list;
    memcpy(&list, member, sizeof list);
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array,
                              add_fields(writer, json_object(), schema, list.items + i * schema->size));
    return array;
}

/* NULL where the member holds no value at all. */
static json_t *from_member(struct writer *writer, const struct field *field, const void *member) {
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_LABEL:
        return *(const char *const *)member || field->presence != OPTIONAL
                   ? from_text(writer, *(const char *const *)member)
                   : NULL;
    case FIELD_JSON:
        return *(const char *const *)member ? json_loads(*(const char *const *)member, JSON_DECODE_ANY, NULL)
                                            : NULL;
    case FIELD_BOOL:
        return json_boolean(*(const bool *)member);
    case FIELD_COUNT:
        return json_integer(*(const int *)member);
    case FIELD_SECONDS:
        return from_number(writer, round(*(const double *)member * 1000) / 1000);
    case FIELD_NUMBER:
        return ((const struct number *)member)->known
                   ? from_number(writer, ((const struct number *)member)->value)
                   : NULL;
    case FIELD_NUMBERS:
        return from_numbers(writer, member);
    case FIELD_DATE:
        return *(const int64_t *)member ? json_string(date_text(&writer->scratch, *(const int64_t *)member))
                                        : NULL;
    case FIELD_CHOICE:
        return *(const int *)member || field->presence != OPTIONAL
                   ? json_string(((const char *const *)field->detail)[*(const int *)member])
                   : NULL;
    case FIELD_STRINGS:
        return from_strings(writer, member);
    case FIELD_PAIRS:
        return from_pairs(writer, member);
    case FIELD_LISTS:
        return from_lists(writer, member);
    case FIELD_OBJECT:
    case FIELD_INLINE:
        return add_fields(writer, json_object(), field->detail, member);
    case FIELD_LIST:
        return from_list(writer, field->detail, member);
    case FIELD_SLIPS:
        break;
    }
    return NULL;
}

static bool is_empty(const struct field *field, const json_t *value) {
    if (json_is_integer(value))
        return field->kind != FIELD_NUMBER && json_integer_value(value) == 0;
    return json_is_false(value) || (json_is_array(value) && json_array_size(value) == 0) ||
           (json_is_object(value) && json_object_size(value) == 0);
}

static json_t *add_fields(struct writer *writer, json_t *object, const struct schema *schema,
                          const void *record) {
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        json_t *value = from_member(writer, field, (const char *)record + field->offset);
        if (field->kind == FIELD_INLINE)
            json_object_update(object, value);
        else if (value && (field->presence != OPTIONAL || !is_empty(field, value)))
            json_object_set(object, field->name, value);
        json_decref(value);
    }
    return object;
}

static int append(const char *bytes, size_t length, void *out) {
    text_add_bytes(out, bytes, length);
    return 0;
}

/* Takes over `value`, and ends the writer. */
static const char *dump(struct writer *writer, struct text *out, json_t *value, size_t flags) {
    if (json_dump_callback(value, append, out, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(writer->digits)))
        abort(); /* only for lack of memory */
    json_decref(value);
    arena_free(&writer->scratch);
    return text_string(out);
}

void codec_write(struct text *out, const struct format *format, const struct schema *schema,
                 const void *record, enum layout layout) {
    struct writer writer = {.digits = 15};
    json_t *object =
        format ? json_pack("{s:s,s:i}", "format", format->name, "version", format->version) : json_object();
    add_fields(&writer, object, schema, record);
    dump(&writer, out, object, layout == INDENTED ? JSON_INDENT(1) : JSON_COMPACT);
    text_add(out, "\n");
}

const char *codec_quote(struct arena *arena, const char *text) {
    struct writer writer = {0};
    return dump(&writer, &(struct text){.arena = arena}, from_text(&writer, text), JSON_COMPACT);
}

const char *codec_quote_all(struct arena *arena, const struct strings *list) {
    struct writer writer = {0};
    return dump(&writer, &(struct text){.arena = arena}, from_strings(&writer, list), JSON_COMPACT);
}
