#include "site/json_out.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void add_value(struct text *out, const char *json) {
    if (out->length && !strchr("[{:", out->bytes[out->length - 1]))
        text_add(out, ",");
    text_add(out, json);
}

void json_open(struct text *out, char bracket) {
    add_value(out, (char[]){bracket, '\0'});
}

void json_close(struct text *out, char bracket) {
    text_add_bytes(out, &bracket, 1);
}

void json_key(struct text *out, const char *name) {
    json_text(out, name);
    text_add(out, ":");
}

void json_text(struct text *out, const char *text) {
    add_value(out, text && *text ? codec_quote(out->arena, text) : "\"\"");
}

void json_count(struct text *out, int64_t count) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, count);
    add_value(out, digits);
}

void json_number(struct text *out, double value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%.7g", value);
    add_value(out, isfinite(value) ? digits : "null");
}

void json_maybe(struct text *out, struct number number) {
    json_number(out, number.known ? number.value : NAN);
}

void json_row_name(struct text *out, const struct row *row) {
    json_open(out, '[');
    json_text(out, row->suite);
    json_text(out, row->platform);
    json_text(out, row->node);
    json_text(out, row->name);
    json_open(out, '[');
    EACH (param, &row->params) {
        json_open(out, '[');
        json_text(out, param->key);
        json_text(out, param->value);
        json_close(out, ']');
    }
    json_close(out, ']');
    json_close(out, ']');
}
