/* PyTorch's profiler pastes names and values into its JSON without checking them. It has written unescaped
 * quotes, backslashes and control characters, bare words, absent values and stray commas. What it does get
 * right are the keys, so a value is taken to run up to the next key. */
#ifndef KERNLAP_TRACE_JSON_MEND_H
#define KERNLAP_TRACE_JSON_MEND_H

#include "base/text.h"

/* Returns the position after the colon if `at` starts a key, as in `"ts":`, or else NULL. */
const char *json_after_key(const char *at, const char *end);

/* Writes an object as valid JSON in which every scalar is a string. `at` is just after its opening brace.
 * Returns the position after its closing brace, or NULL if it is beyond mending. */
const char *json_mend_object(struct text *mended, const char *at, const char *end);

#endif
