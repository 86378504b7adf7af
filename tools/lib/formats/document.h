/* JSON as other tools write it. Bare NaN and Infinity are read as null. */
#ifndef KERNLAP_FORMATS_DOCUMENT_H
#define KERNLAP_FORMATS_DOCUMENT_H

#include <jansson.h>

#include "model/codec.h"

/* A parsed value takes up to 200 bytes, however short its text. */
enum { DEEPEST_JSON = 64, MOST_JSON_VALUES = 10000000 };

/* Whether the text starts as JSON does, or as a script that assigns JSON to a name. */
bool documents_start(const char *text);

/* Sets `documents` to an array of the one or more values in the text; the caller releases it. Errors start
 * with the name and the line. */
int documents_parse(json_t **documents, const char *name, const char *text, size_t length, struct error *err);

/* Only the part of that which refuses too deep or too many values, for JSON that another parser will read. */
int documents_check_limits(const char *name, const char *text, struct error *err);

/* Each of these takes any value as `object`, NULL too. */
bool member_exists(const json_t *object, const char *key);

/* NULL unless it is a string that is not empty. It lives as long as the document. */
const char *member_text(const json_t *object, const char *key);

/* Unknown if it is absent, null or NaN. A string that holds a number will do; anything else is an error. */
int member_number(struct number *number, const json_t *object, const char *key, struct error *err);
int value_number(struct number *number, const json_t *value, struct error *err);

/* These fail if the member is absent or of another type. */
int member_name(const char **name, const json_t *object, const char *key, struct error *err);
int member_array(json_t **array, const json_t *object, const char *key, struct error *err);

/* Any value as text, for a param. */
const char *value_label(struct arena *arena, const json_t *value);

/* The shortest text that reads back as the number: "1024", "0.1". */
const char *number_label(struct arena *arena, double number);

#endif
