#include "harness/tensor.h"

#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* Both are NaNs that no arithmetic makes. The poison survives rounding to bfloat16. The guard is a NaN in 16,
 * 32 and 64 bits, so a kernel that reads one spoils its result too. */
#define POISON_BITS UINT32_C(0x7fde0000)
#define GUARD_BITS UINT32_C(0x7ffa7ffa)

enum { LEAST_GUARD_BYTES = 4096, STAGGER_BYTES = 4096 + 256 };

double extents_product(const struct extents *extents) {
    double product = 1;
    for (size_t axis = 0; axis < extents->rank; axis++)
        product *= (double)extents->sizes[axis];
    return product;
}

bool extents_equal(const struct extents *a, const struct extents *b) {
    return a->rank == b->rank && memcmp(a->sizes, b->sizes, a->rank * sizeof *a->sizes) == 0;
}

const char *extents_text(struct arena *arena, const struct extents *extents) {
    struct strings sizes = {0};
    for (size_t axis = 0; axis < extents->rank; axis++)
        LIST_PUSH(arena, &sizes, arena_printf(arena, "%zu", extents->sizes[axis]));
    return arena_printf(arena, "(%s%s)", strings_join(arena, &sizes, ", "), extents->rank == 1 ? "," : "");
}

double tensor_device_bytes(const struct tensor *tensor) {
    return extents_product(&tensor->extents) *
           (double)(tensor->storage ? tensor->storage->bytes : ELEMENT_BYTES);
}

double tensor_host_bytes(const struct tensor *tensor, const struct device *device) {
    bool device_only = tensor->role == TENSOR_SCRATCH && device->memory;
    return device_only ? 0 : extents_product(&tensor->extents) * ELEMENT_BYTES;
}

static size_t guarded_bytes(const struct tensor *tensor) {
    return tensor->host_bytes + 2 * tensor->guard_bytes;
}

static void *guard_before(const struct tensor *tensor, void *elements) {
    return (char *)elements - tensor->guard_bytes;
}

static void *guard_after(const struct tensor *tensor) {
    return (char *)tensor->host + tensor->host_bytes;
}

static void fill_words(uint32_t *words, size_t count, uint32_t bits) {
    for (size_t i = 0; i < count; i++)
        words[i] = bits;
}

static bool all_words_are(const uint32_t *words, size_t count, uint32_t bits) {
    for (size_t i = 0; i < count; i++)
        if (words[i] != bits)
            return false;
    return true;
}

int tensor_allocate(struct tensor *tensor, struct device *device, size_t ordinal, struct error *err) {
    double count = extents_product(&tensor->extents);
    if (count > 0x1p52)
        return fail_input(err, "%s is too large for any memory", tensor->name);
    tensor->count = (size_t)count;
    tensor->host_bytes = (size_t)tensor_host_bytes(tensor, device);
    tensor->host_threads = parallel_threads(device);
    tensor->guard_bytes = LEAST_GUARD_BYTES + (tensor->unstaggered ? 0 : ordinal * STAGGER_BYTES);
    size_t bytes = guarded_bytes(tensor);
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return fail_system(err, "cannot allocate %zu MiB for %s: %s", bytes >> 20, tensor->name,
                           strerror(errno));
    madvise(block, bytes, MADV_HUGEPAGE); /* only advice: strided rows would each cost a TLB miss */
    tensor->host = (char *)block + tensor->guard_bytes;
    tensor_set_guards(tensor);
    size_t device_bytes = (size_t)tensor_device_bytes(tensor) + 2 * tensor->guard_bytes;
    if (device->memory && device->memory->allocate(device, &block, device_bytes, err))
        return fail_within(err, "%s", tensor->name);
    tensor->device = (char *)block + tensor->guard_bytes;
    return 0;
}

void tensor_release(struct tensor *tensor, struct device *device) {
    if (tensor->device && device->memory)
        device->memory->release(device, guard_before(tensor, tensor->device));
    if (tensor->host)
        munmap(guard_before(tensor, tensor->host), guarded_bytes(tensor));
    tensor->host = tensor->device = NULL;
}

void tensor_in_pieces(const struct tensor *tensor, range_task *task, void *context) {
    parallel_ranges(tensor->host_threads, tensor->count, PIECE_ELEMENTS, task, context);
}

static void poison_range(void *words, size_t first, size_t end) {
    fill_words((uint32_t *)words + first, end - first, POISON_BITS);
}

void tensor_poison(const struct tensor *tensor) {
    if (tensor->host_bytes)
        tensor_in_pieces(tensor, poison_range, tensor->host);
}

bool tensor_is_poison(const struct tensor *tensor, size_t index) {
    uint32_t bits;
    memcpy(&bits, (const char *)tensor->host + index * ELEMENT_BYTES, sizeof bits);
    return bits == POISON_BITS;
}

void tensor_set_guards(const struct tensor *tensor) {
    fill_words(guard_before(tensor, tensor->host), tensor->guard_bytes / ELEMENT_BYTES, GUARD_BITS);
    fill_words(guard_after(tensor), tensor->guard_bytes / ELEMENT_BYTES, GUARD_BITS);
}

const char *tensor_broken_guard(const struct tensor *tensor) {
    size_t words = tensor->guard_bytes / ELEMENT_BYTES;
    if (!all_words_are(guard_before(tensor, tensor->host), words, GUARD_BITS))
        return "before";
    return all_words_are(guard_after(tensor), words, GUARD_BITS) ? NULL : "after";
}

struct finite_check {
    const float *values;
    atomic_bool failed;
};

static size_t next_nonfinite(const float *values, size_t index, size_t end) {
    while (index < end && isfinite(values[index]))
        index++;
    return index;
}

static void check_range(void *context, size_t first, size_t end) {
    struct finite_check *check = context;
    if (next_nonfinite(check->values, first, end) < end)
        check->failed = true;
}

/* The threads only learn whether there is one. A failure is rare, so one thread then finds the first. */
size_t tensor_first_nonfinite(const struct tensor *tensor) {
    struct finite_check check = {.values = tensor->host};
    size_t count = tensor->type == ELEMENT_FLOAT32 ? tensor->count - tensor->padding : 0;
    parallel_ranges(tensor->host_threads, count, PIECE_ELEMENTS, check_range, &check);
    return check.failed ? next_nonfinite(check.values, 0, count) : tensor->count;
}

const char *tensor_place(struct arena *arena, const struct tensor *tensor, size_t index) {
    const char *inner = "";
    for (size_t axis = tensor->extents.rank; axis-- > 0; index /= tensor->extents.sizes[axis])
        inner = arena_printf(arena, "%s%zu%s", axis ? "," : "", index % tensor->extents.sizes[axis], inner);
    return arena_printf(arena, "%s[%s]", tensor->name, inner);
}
