/* The golden file. docs/formats.md describes it. */
#ifndef KERNLAP_GATE_GOLDEN_FILE_H
#define KERNLAP_GATE_GOLDEN_FILE_H

#include "judge/golden.h"

/* Takes our own format, or any that holds results. */
int golden_load(struct arena *arena, struct golden *golden, const char *path, struct error *err);
int golden_save(struct arena *arena, const struct golden *golden, const char *path, struct error *err);

#endif
