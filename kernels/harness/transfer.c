#include "harness/transfer.h"

/* Elements that change format do so this many at a time for each thread, which repays starting it. */
enum { STAGED_ELEMENTS = 8 * PIECE_ELEMENTS };

struct staging {
    const struct storage *storage;
    float *values;
    char *stored;
};

static void encode_range(void *context, size_t first, size_t end) {
    const struct staging *staging = context;
    const struct storage *storage = staging->storage;
    storage->encode(staging->stored + first * storage->bytes, staging->values + first, end - first);
}

static void decode_range(void *context, size_t first, size_t end) {
    const struct staging *staging = context;
    const struct storage *storage = staging->storage;
    storage->decode(staging->values + first, staging->stored + first * storage->bytes, end - first);
}

typedef int copier(struct device *device, void *host, void *address, size_t bytes, struct error *err);

static int copy_up(struct device *device, void *host, void *address, size_t bytes, struct error *err) {
    return device->memory->upload(device, address, host, bytes, err);
}

static int copy_down(struct device *device, void *host, void *address, size_t bytes, struct error *err) {
    return device->memory->download(device, host, address, bytes, err);
}

static int copy_guards(copier *copy, const struct tensor *tensor, struct device *device, struct error *err) {
    if (!device->memory)
        return 0;
    char *host = tensor->host, *address = tensor->device;
    size_t bytes = tensor->guard_bytes;
    if (copy(device, host - bytes, address - bytes, bytes, err))
        return -1;
    return copy(device, host + tensor->host_bytes, address + (size_t)tensor_device_bytes(tensor), bytes, err);
}

static int copy_elements(copier *copy, const struct tensor *tensor, struct device *device,
                         struct error *err) {
    const struct storage *storage = tensor->storage;
    if (!device->memory)
        return 0;
    if (!storage)
        return copy(device, tensor->host, tensor->device, tensor->host_bytes, err);
    struct arena arena = {0};
    size_t threads = tensor->host_threads, at_once = threads * STAGED_ELEMENTS;
    char *staged = arena_alloc(&arena, tensor->count < at_once ? tensor->count : at_once, storage->bytes);
    int result = 0;
    for (size_t first = 0; first < tensor->count && result == 0; first += at_once) {
        size_t count = tensor->count - first < at_once ? tensor->count - first : at_once;
        struct staging staging = {storage, (float *)tensor->host + first, staged};
        if (copy == copy_up)
            parallel_ranges(threads, count, PIECE_ELEMENTS, encode_range, &staging);
        result = copy(device, staged, (char *)tensor->device + first * storage->bytes, count * storage->bytes,
                      err);
        parallel_ranges(threads, count, PIECE_ELEMENTS, decode_range, &staging);
    }
    arena_free(&arena);
    return result;
}

int upload_guards(const struct tensor *tensor, struct device *device, struct error *err) {
    return copy_guards(copy_up, tensor, device, err);
}

int download_guards(const struct tensor *tensor, struct device *device, struct error *err) {
    return copy_guards(copy_down, tensor, device, err);
}

int upload_elements(const struct tensor *tensor, struct device *device, struct error *err) {
    return copy_elements(copy_up, tensor, device, err);
}

int download_elements(const struct tensor *tensor, struct device *device, struct error *err) {
    return copy_elements(copy_down, tensor, device, err);
}

int spoil_on_device(const struct tensor *tensor, struct device *device, struct error *err) {
    if (!device->memory)
        return 0;
    return device->memory->fill(device, tensor->device, 0xff, (size_t)tensor_device_bytes(tensor), err);
}
