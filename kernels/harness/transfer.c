#include "harness/transfer.h"

/* Elements that change format do so this many at a time, which stays in the host's cache. */
enum { STAGED_ELEMENTS = 1 << 18 };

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
    void *staged = arena_alloc(&arena, STAGED_ELEMENTS, storage->bytes);
    int result = 0;
    for (size_t first = 0; first < tensor->count && result == 0; first += STAGED_ELEMENTS) {
        size_t count = tensor->count - first < STAGED_ELEMENTS ? tensor->count - first : STAGED_ELEMENTS;
        float *values = (float *)tensor->host + first;
        if (copy == copy_up)
            storage->encode(staged, values, count);
        result = copy(device, staged, (char *)tensor->device + first * storage->bytes, count * storage->bytes,
                      err);
        storage->decode(values, staged, count);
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
