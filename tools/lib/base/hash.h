/* A 64-bit hash for tables and ids. Stored ids depend on it, so it must never change. Not for secrets. */
#ifndef KERNLAP_BASE_HASH_H
#define KERNLAP_BASE_HASH_H

#include <stdint.h>

#include "base/arena.h"

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* Adds a string and its end, so that "a","bc" differs from "ab","c". NULL counts as "". */
uint64_t hash_add(uint64_t hash, const char *text);

/* Spreads every input bit over the result. On a counter it makes a repeatable random sequence. */
uint64_t hash_mix(uint64_t hash);

/* Sixteen hexadecimal digits. */
const char *hash_text(struct arena *arena, uint64_t hash);

/* A value that differs between calls, processes and machines. */
uint64_t hash_unique(void);

#endif
