/* Reads labels such as B2_T512_H4_D64 from left to right. Each call moves `at` past what it took. */
#ifndef KERNLAP_HARNESS_LABEL_H
#define KERNLAP_HARNESS_LABEL_H

#include "base/text.h"

bool label_take(const char **at, const char *word);

/* Takes `prefix` and the digits after it. */
int label_take_number(const char **at, const char *prefix, int *number, int least, int most,
                      struct error *err);

/* Fails if anything is left. */
int label_end(const char *at, struct error *err);

#endif
