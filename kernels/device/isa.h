/* The instruction sets that CPU kernels are compiled for. One is chosen at run time. */
#ifndef KERNLAP_DEVICE_ISA_H
#define KERNLAP_DEVICE_ISA_H

#include <stdbool.h>

#include "base/arena.h"

/* Widest first. */
enum isa { ISA_AVX512, ISA_AVX2, ISA_PORTABLE, ISA_COUNT };

extern const char *const isa_names[ISA_COUNT + 1]; /* ended by NULL */

const char *isa_name(enum isa isa);
bool isa_available(enum isa isa);

/* The one with this name, or the widest available for NULL. One that the CPU lacks is an error. */
int isa_choose(enum isa *isa, const char *name, struct error *err);

#endif
