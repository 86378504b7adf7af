/* NumPy's .npy files, in C order and little-endian, of float32 or int32. Every error names the file. */
#ifndef KERNLAP_HARNESS_NPY_H
#define KERNLAP_HARNESS_NPY_H

#include "harness/tensor.h"

/* FOLDER/NAME.npy. */
const char *npy_path(struct arena *arena, const char *folder, const char *name);

/* Fails unless the file has elements of this type, and exactly as many as its header says. */
int npy_read_extents(struct extents *extents, const char *path, enum element_type type, struct error *err);

/* Fails unless the file also has these extents. */
int npy_read(void *elements, const char *path, enum element_type type, const struct extents *extents,
             struct error *err);

/* A write that fails leaves no file. */
int npy_write(const char *path, const void *elements, enum element_type type, const struct extents *extents,
              struct error *err);

#endif
