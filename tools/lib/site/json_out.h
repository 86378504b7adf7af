/* Writes JSON as it goes. The site's data is mostly long arrays of numbers, for which a tree would be too
 * dear. */
#ifndef KERNLAP_SITE_JSON_OUT_H
#define KERNLAP_SITE_JSON_OUT_H

#include "model/row.h"

/* Each puts a comma before its value where one is due. */
void json_open(struct text *out, char bracket);
void json_close(struct text *out, char bracket);
void json_key(struct text *out, const char *name);
void json_text(struct text *out, const char *text); /* NULL is "" */
void json_count(struct text *out, int64_t count);
void json_number(struct text *out, double value);        /* to seven digits; null unless it is finite */
void json_maybe(struct text *out, struct number number); /* null unless it is known */

/* [suite, platform, node, name, [[param, value], ...]] */
void json_row_name(struct text *out, const struct row *row);

#endif
