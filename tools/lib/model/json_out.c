#include "model/json_out.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 24 };

json_t *json_of_text(const char *text) {
    json_t *string = json_string(text ? text : "");
    if (string)
        return string;
    struct arena scratch = {0};
    string = json_string(text_valid_utf8(&scratch, text));
    arena_free(&scratch);
    return string;
}

json_t *json_of_strings(const struct strings *list) {
    json_t *array = json_array();
    EACH (item, list)
        json_array_append_new(array, json_of_text(*item));
    return array;
}

json_t *json_of_number(double value) {
    if (!isfinite(value))
        return json_null();
    return value == trunc(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_real(value);
}

/* Returns NULL if there is no number. */
static const char *rounded_digits(char digits[LONGEST_NUMBER], struct number number) {
    if (!number.known || !isfinite(number.value))
        return NULL;
    snprintf(digits, LONGEST_NUMBER, "%.7g", number.value);
    return digits;
}

json_t *json_of_rounded(struct number number) {
    char digits[LONGEST_NUMBER];
    return rounded_digits(digits, number) ? json_of_number(strtod(digits, NULL)) : json_null();
}

static int append(const char *bytes, size_t length, void *out) {
    text_add_bytes(out, bytes, length);
    return 0;
}

void json_write(struct text *out, json_t *value, size_t flags) {
    if (json_dump_callback(value, append, out, flags | JSON_ENCODE_ANY))
        abort(); /* only for lack of memory */
    json_decref(value);
}

static void start_value(struct text *out) {
    if (out->length && !strchr("[{:", out->bytes[out->length - 1]))
        text_add(out, ",");
}

void json_put(struct text *out, json_t *value) {
    start_value(out);
    json_write(out, value, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

void json_put_count(struct text *out, size_t count) {
    char digits[LONGEST_NUMBER];
    snprintf(digits, sizeof digits, "%zu", count);
    start_value(out);
    text_add(out, digits);
}

/* A whole number and an exponent take printf a third of the time of a fraction. */
void json_put_rounded(struct text *out, struct number number) {
    char digits[LONGEST_NUMBER];
    const double size = fabs(number.value);
    start_value(out);
    if (!number.known || !(size > 1e-99 && size < 1e99)) {
        text_add(out, rounded_digits(digits, number) ? digits : "null");
        return;
    }
    int exponent = (int)floor(log10(size)) - 6;
    int whole = (int)lround(number.value / pow(10, exponent));
    for (; whole % 10 == 0; whole /= 10)
        exponent++;
    snprintf(digits, sizeof digits, "%de%d", whole, exponent);
    text_add(out, digits);
}
