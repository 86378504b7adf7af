/* Libraries that are loaded when a benchmark first needs them, so that the rest builds and runs without. */
#ifndef KERNLAP_DEVICE_LIBRARY_H
#define KERNLAP_DEVICE_LIBRARY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/error.h"

struct library_function {
    const char *name;
    void *pointer; /* the function pointer that receives it */
};

/* Finds all of the functions, or fails. The library stays loaded: it may have started threads. */
int library_load(const char *file, const struct library_function *functions, size_t count, struct error *err);

#ifdef __cplusplus
}
#endif

#endif
