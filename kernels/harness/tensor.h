/* The buffers of a benchmark. Each lies between guard regions, on the host and, where the device has a memory
 * of its own, there too. */
#ifndef KERNLAP_HARNESS_TENSOR_H
#define KERNLAP_HARNESS_TENSOR_H

#include "harness/parallel.h"
#include "harness/storage.h"

enum { MOST_AXES = 8 };

struct extents {
    size_t rank;
    size_t sizes[MOST_AXES];
};

#define EXTENTS(...) ((struct extents){COUNT_OF(((size_t[]){__VA_ARGS__})), {__VA_ARGS__}})

enum element_type { ELEMENT_FLOAT32, ELEMENT_INT32 };
enum { ELEMENT_BYTES = 4 };

enum tensor_role {
    TENSOR_INPUT,   /* generated or loaded */
    TENSOR_OUTPUT,  /* poisoned, checked and saved */
    TENSOR_SCRATCH, /* only guarded; a kernel may assume nothing of its contents */
};

struct tensor {
    const char *name;
    enum tensor_role role;
    enum element_type type;
    struct extents extents;
    const struct storage *storage; /* in the device's own memory; NULL if it is as on the host */
    bool internal;                 /* it is no part of the problem, so it is neither loaded nor saved */
    bool unstaggered; /* it starts a page, as memcpy likes best: at other distances it can be far slower */
    size_t padding;   /* its last elements: an input's may be NaN, and an output's must stay unwritten */

    /* Set by tensor_allocate. Both addresses start a cache line, and are equal on a CPU. */
    void *host, *device;
    size_t count, host_bytes, guard_bytes;
    size_t host_threads; /* that may share the work on the host's copy */
};

struct tensors {
    LIST_OF(struct tensor *);
};

/* A double, which no shape overflows. */
double extents_product(const struct extents *extents);
bool extents_equal(const struct extents *a, const struct extents *b);

/* As NumPy writes it: "(2, 70)" or "(3,)". */
const char *extents_text(struct arena *arena, const struct extents *extents);

/* The bytes that the elements take. Scratch memory on a device with its own has no copy on the host. */
double tensor_host_bytes(const struct tensor *tensor, const struct device *device);
double tensor_device_bytes(const struct tensor *tensor);

/* `ordinal` staggers tensors in memory, so that equal offsets into them fall in different cache sets. */
int tensor_allocate(struct tensor *tensor, struct device *device, size_t ordinal, struct error *err);

/* Also takes a tensor that was never allocated, or only in part. */
void tensor_release(struct tensor *tensor, struct device *device);

/* The rest work on the host's copy; transfer.h reaches the device's. */
void tensor_in_pieces(const struct tensor *tensor, range_task *task, void *context);
void tensor_poison(const struct tensor *tensor);
bool tensor_is_poison(const struct tensor *tensor, size_t index);
void tensor_set_guards(const struct tensor *tensor);

/* "before" or "after" if a guard region was written to, or NULL. */
const char *tensor_broken_guard(const struct tensor *tensor);

/* The index of the first NaN or infinity before the padding, or `count`. */
size_t tensor_first_nonfinite(const struct tensor *tensor);

/* "o[0,17,2,5]". */
const char *tensor_place(struct arena *arena, const struct tensor *tensor, size_t index);

#endif
