/* Writing JSON that is no table of fields. Small values are jansson's trees. What is large is written a value
 * at a time into a text, to which the caller adds the brackets and keys round them. */
#ifndef KERNLAP_MODEL_JSON_OUT_H
#define KERNLAP_MODEL_JSON_OUT_H

#include <jansson.h>
#include <stdint.h>

#include "base/quantity.h"
#include "base/text.h"

/* NULL gives "". Bytes that are not UTF-8 are replaced, where jansson would refuse them. */
json_t *json_of_text(const char *text);
json_t *json_of_strings(const struct strings *list);

/* A whole number has no ".0". One that is not finite is null. */
json_t *json_of_number(double value);

/* To seven digits, or null if it is unknown. */
json_t *json_of_rounded(struct number number);

/* Appends the value with jansson's flags, and frees it. */
void json_write(struct text *out, json_t *value, size_t flags);

/* Each appends a value, after a comma if one is due. The last two build no tree, as they come in millions. */
void json_put(struct text *out, json_t *value);
void json_put_count(struct text *out, size_t count);
void json_put_rounded(struct text *out, struct number number);

#endif
