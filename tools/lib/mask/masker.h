/* Knows a job's secrets, and finds them in text. mask/variables.h fills it, and mask/stream.h and
 * mask/copy.h apply it. Searching does not change it, so any number of streams may share one. */
#ifndef KERNLAP_MASK_MASKER_H
#define KERNLAP_MASK_MASKER_H

#include "mask/spans.h"

struct masker;

/* A new one already knows the shapes in mask/shapes.h. */
struct masker *masker_new(struct arena *arena);

/* Adds one line of a secret, which is copied. It is then found as it stands, in UTF-16, and with the escapes
 * of JSON, URLs, CSV and the shell; a sure one also in base64. A short one counts only as a whole word. */
void masker_add(struct masker *masker, const char *secret, enum certainty certainty);

/* Replaces the contents of `spans`. They are in the order of their starts, and may overlap. */
void masker_find(const struct masker *masker, const struct excerpt *text, struct spans *spans);

#endif
