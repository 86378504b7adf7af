#include "harness/job.h"

#include "base/file.h"
#include "device/host.h"
#include "harness/npy.h"

#define GIB 0x1p30

struct tensor *job_add_tensor(struct job *job, const char *name, enum tensor_role role,
                              struct extents extents) {
    struct tensor *tensor = ARENA_NEW(job->arena, struct tensor);
    *tensor = (struct tensor){.name = name, .role = role, .type = ELEMENT_FLOAT32, .extents = extents};
    LIST_PUSH(job->arena, &job->tensors, tensor);
    return tensor;
}

/* Linux grants memory that it does not have and kills the process that touches it, so ask first. */
int job_allocate(struct job *job, struct error *err) {
    double needed = job->reference_bytes, available = host_free_memory("");
    EACH (tensor, &job->tensors)
        needed += extents_product(&(*tensor)->extents) * ELEMENT_BYTES;
    if (needed > available)
        return fail_input(err, "%s needs %.1f GiB of memory, but only %.1f GiB is available", job->label,
                          needed / GIB, available / GIB);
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
        if (tensor->role != TENSOR_INPUT)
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
        if (tensor->role == role && npy_write(path, tensor->host, tensor->type, &tensor->extents, err))
            return -1;
    }
    return 0;
}

int job_upload(const struct job *job, struct error *err) {
    EACH (tensor, &job->tensors) {
        tensor_set_guards(*tensor);
        if (tensor_upload(*tensor, job->device, err))
            return -1;
    }
    return 0;
}

int job_poison(const struct job *job, const struct row *row, struct error *err) {
    EACH (output, &row->outputs) {
        tensor_poison(*output);
        if (tensor_upload(*output, job->device, err))
            return -1;
    }
    return 0;
}

int job_inspect(const struct job *job, const struct row *row, struct verdict *verdict, struct error *err) {
    EACH (tensor, &job->tensors) {
        if (tensor_download(*tensor, job->device, err))
            return -1;
        verdict_check_guards(verdict, *tensor);
    }
    EACH (output, &row->outputs)
        verdict_check_finite(verdict, *output);
    return 0;
}
