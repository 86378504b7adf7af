/* Converts between units that measure the same thing, such as "MB/s" and "GiB/s". */
#ifndef KERNLAP_MODEL_UNIT_SCALE_H
#define KERNLAP_MODEL_UNIT_SCALE_H

#include "base/arena.h"

/* One "GB/ms" is 1e12 of the kind "B/s". A word that is not known is a kind of its own. */
struct unit_scale {
    const char *kind;
    double size;
};

struct unit_scale unit_scale_of(struct arena *arena, const char *unit);

/* What to multiply a value in `from` by to have it in `to`; 0 if they measure different things. */
double unit_factor(const char *from, const char *to);

/* The value in another unit, rounded to 15 digits so that 3 us reads 0.003 ms. It is unchanged if the units
 * measure different things, but here "ns/op" is a time like any other. */
double unit_convert(double value, const char *from, const char *to);

#endif
