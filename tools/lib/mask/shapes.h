/* Secrets that are known by their look alone: logins and signed queries in URLs, the tokens of well-known
 * services, and private keys. Private to this folder. */
#ifndef KERNLAP_MASK_SHAPES_H
#define KERNLAP_MASK_SHAPES_H

#include "mask/spans.h"

/* The most bytes between the place where a shape is recognised and the start of its secret. */
enum { LONGEST_SHAPE_PREFIX = 64 };

/* Every shape starts with one of the prefixes that are visited. */
void shapes_list_prefixes(void (*visit)(void *context, const char *prefix), void *context);

void shapes_find_at(const struct excerpt *text, size_t at, struct spans *spans);

/* These alone take several lines. */
void shapes_find_private_keys(const struct excerpt *text, struct spans *spans);

#endif
