/* Decides which environment variables hold secrets. */
#ifndef KERNLAP_MASK_VARIABLES_H
#define KERNLAP_MASK_VARIABLES_H

#include "base/text.h"
#include "mask/masker.h"

/* What the suites say about variables. */
struct variable_rules {
    struct strings declared;  /* the names under `secrets` */
    const char *public_words; /* the planned rows, variants and axes, which masking must never rename */
};

/* Adds whatever in the value may be a secret, and returns the certainty of the surest part. */
enum certainty mask_variable(struct masker *masker, const struct variable_rules *rules, const char *name,
                             const char *value);

#endif
