#include "harness/job.h"

#include "base/file.h"
#include "device/host.h"
#include "harness/npy.h"
#include "harness/transfer.h"

#define GIB 0x1p30

struct tensor *job_add_tensor(struct job *job, const char *name, enum tensor_role role,
                              struct extents extents) {
    struct tensor *tensor = ARENA_NEW(job->arena, struct tensor);
    *tensor = (struct tensor){.name = name, .role = role, .type = ELEMENT_FLOAT32, .extents = extents};
    LIST_PUSH(job->arena, &job->tensors, tensor);
    return tensor;
}

/* Linux grants memory that it does not have and kills the process that touches it, so ask first. */
static int check_host_memory(const struct job *job, struct error *err) {
    double needed = job->reference_bytes, available = host_free_memory("");
    EACH (tensor, &job->tensors)
        needed += tensor_host_bytes(*tensor, job->device);
    if (needed > available)
        return fail_input(err, "%s needs %.1f GiB of memory, but only %.1f GiB is available", job->label,
                          needed / GIB, available / GIB);
    return 0;
}

static int check_device_memory(const struct job *job, struct error *err) {
    size_t available;
    if (job->device->memory->available(job->device, &available, err))
        return -1;
    double needed = 0;
    EACH (tensor, &job->tensors)
        needed += tensor_device_bytes(*tensor);
    if (needed > (double)available)
        return fail_input(err, "%s needs %.1f GiB on the device, but only %.1f GiB is free", job->label,
                          needed / GIB, (double)available / GIB);
    return 0;
}

int job_allocate(struct job *job, struct error *err) {
    if ((job->device->memory && check_device_memory(job, err)) || check_host_memory(job, err))
        return -1;
    for (size_t i = 0; i < job->tensors.count; i++)
        if (tensor_allocate(job->tensors.items[i], job->device, i, err))
            return fail_within(err, "%s", job->label);
    return 0;
}

void job_release(struct job *job) {
    EACH (tensor, &job->tensors)
        tensor_release(*tensor, job->device);
}

int job_load_inputs(const struct job *job, struct error *err) {
    EACH (item, &job->tensors) {
        const struct tensor *tensor = *item;
        if (tensor->role != TENSOR_INPUT || tensor->internal)
            continue;
        const char *path = npy_path(job->arena, job->load, tensor->name);
        if (npy_read(tensor->host, path, tensor->type, &tensor->extents, err))
            return -1;
        size_t index = tensor_first_nonfinite(tensor);
        if (index < tensor->count)
            return fail_input(err, "%s: %s is not finite", path, tensor_place(job->arena, tensor, index));
    }
    return 0;
}

int job_save(const struct job *job, enum tensor_role role, const char *folder, struct error *err) {
    if (folder_make(folder, err))
        return -1;
    EACH (item, &job->tensors) {
        const struct tensor *tensor = *item;
        const char *path = npy_path(job->arena, folder, tensor->name);
        if (tensor->role == role && !tensor->internal &&
            npy_write(path, tensor->host, tensor->type, &tensor->extents, err))
            return -1;
    }
    return 0;
}

int job_upload(const struct job *job, struct error *err) {
    EACH (item, &job->tensors) {
        const struct tensor *tensor = *item;
        tensor_set_guards(tensor);
        if (upload_guards(tensor, job->device, err) ||
            (tensor->role == TENSOR_INPUT && upload_elements(tensor, job->device, err)) ||
            (tensor->role == TENSOR_SCRATCH && spoil_on_device(tensor, job->device, err)))
            return fail_within(err, "%s", tensor->name);
    }
    return 0;
}

int job_poison(const struct job *job, const struct row *row, struct error *err) {
    EACH (output, &row->outputs) {
        tensor_poison(*output);
        if (upload_elements(*output, job->device, err))
            return fail_within(err, "%s", (*output)->name);
    }
    return 0;
}

int job_inspect(const struct job *job, const struct row *row, struct verdict *verdict, struct error *err) {
    EACH (tensor, &job->tensors) {
        if (download_guards(*tensor, job->device, err))
            return fail_within(err, "%s", (*tensor)->name);
        verdict_check_guards(verdict, *tensor);
    }
    EACH (output, &row->outputs) {
        if (download_elements(*output, job->device, err))
            return fail_within(err, "%s", (*output)->name);
        verdict_check_finite(verdict, *output);
        verdict_check_padding(verdict, *output);
    }
    return 0;
}
