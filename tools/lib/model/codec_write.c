#include "model/codec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/pairs.h"
#include "model/json_out.h"

struct encoder {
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

static json_t *from_number(struct encoder *encoder, double value) {
    if (!isfinite(value))
        return NULL;
    json_t *number = json_of_number(value);
    int digits = json_is_real(number) ? codec_digits_for(value) : 0;
    encoder->digits = digits > encoder->digits ? digits : encoder->digits;
    return number;
}

static json_t *from_numbers(struct encoder *encoder, const struct numbers *list) {
    json_t *array = json_array();
    EACH (item, list)
        json_array_append_new(array, from_number(encoder, *item));
    return array;
}

static json_t *from_pairs(const struct pairs *pairs) {
    json_t *object = json_object();
    EACH (pair, pairs)
        json_object_set_new(object, pair->key, json_of_text(pair->value));
    return object;
}

static json_t *from_lists(const struct named_lists *lists) {
    json_t *object = json_object();
    EACH (list, lists)
        json_object_set_new(object, list->name,
                            list->values.count == 1 ? json_of_text(list->values.items[0])
                                                    : json_of_strings(&list->values));
    return object;
}

static json_t *add_fields(struct encoder *encoder, json_t *object, const struct schema *schema,
                          const void *record);

static json_t *from_list(struct encoder *encoder, const struct schema *schema, const void *member) {
    struct {
        LIST_OF(const char);
    } list;
    memcpy(&list, member, sizeof list);
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array,
                              add_fields(encoder, json_object(), schema, list.items + i * schema->size));
    return array;
}

/* NULL where the member holds no value at all. */
static json_t *from_member(struct encoder *encoder, const struct field *field, const void *member) {
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_LABEL:
        return *(const char *const *)member || field->presence != OPTIONAL
                   ? json_of_text(*(const char *const *)member)
                   : NULL;
    case FIELD_JSON:
        return *(const char *const *)member ? json_loads(*(const char *const *)member, JSON_DECODE_ANY, NULL)
                                            : NULL;
    case FIELD_BOOL:
        return json_boolean(*(const bool *)member);
    case FIELD_COUNT:
        return json_integer(*(const int *)member);
    case FIELD_SECONDS:
        return from_number(encoder, round(*(const double *)member * 1000) / 1000);
    case FIELD_REAL:
        return from_number(encoder, *(const double *)member);
    case FIELD_NUMBER:
        return ((const struct number *)member)->known
                   ? from_number(encoder, ((const struct number *)member)->value)
                   : NULL;
    case FIELD_NUMBERS:
        return from_numbers(encoder, member);
    case FIELD_DATE:
        return *(const int64_t *)member ? json_string(date_text(&encoder->scratch, *(const int64_t *)member))
                                        : NULL;
    case FIELD_CHOICE:
        return *(const int *)member || field->presence != OPTIONAL
                   ? json_string(((const char *const *)field->detail)[*(const int *)member])
                   : NULL;
    case FIELD_STRINGS:
        return json_of_strings(member);
    case FIELD_PAIRS:
        return from_pairs(member);
    case FIELD_RARE_PAIRS:
        return *(const struct pairs *const *)member ? from_pairs(*(const struct pairs *const *)member) : NULL;
    case FIELD_LISTS:
        return from_lists(member);
    case FIELD_OBJECT:
    case FIELD_INLINE:
        return add_fields(encoder, json_object(), field->detail, member);
    case FIELD_LIST:
        return from_list(encoder, field->detail, member);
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

static json_t *add_fields(struct encoder *encoder, json_t *object, const struct schema *schema,
                          const void *record) {
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        json_t *value = from_member(encoder, field, (const char *)record + field->offset);
        if (field->kind == FIELD_INLINE)
            json_object_update(object, value);
        else if (value && (field->presence != OPTIONAL || !is_empty(field, value)))
            json_object_set(object, field->name, value);
        json_decref(value);
    }
    return object;
}

void codec_write(struct text *out, const struct format *format, const struct schema *schema,
                 const void *record, enum layout layout) {
    struct encoder encoder = {.digits = 15};
    json_t *object =
        format ? json_pack("{s:s,s:i}", "format", format->name, "version", format->version) : json_object();
    add_fields(&encoder, object, schema, record);
    json_write(out, object,
               (layout == INDENTED ? JSON_INDENT(1) : JSON_COMPACT) | JSON_REAL_PRECISION(encoder.digits));
    text_add(out, "\n");
    arena_free(&encoder.scratch);
}

const char *codec_quote(struct arena *arena, const char *text) {
    struct text out = {.arena = arena};
    json_put(&out, json_of_text(text));
    return out.bytes;
}

const char *codec_quote_all(struct arena *arena, const struct strings *list) {
    struct text out = {.arena = arena};
    json_put(&out, json_of_strings(list));
    return out.bytes;
}
