#include "trace/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { SIZES_UNKNOWN = -1 };

/* Not aten::matmul or aten::linear, which only call these. */
static const struct {
    const char *name;
    int left_operand; /* the right one follows it */
} matmuls[] = {
    {"aten::mm", 0},
    {"aten::bmm", 0},
    {"aten::addmm", 1},
    {"aten::addmm_", 1},
    {"aten::baddbmm", 1},
    {"aten::baddbmm_", 1},
    {"aten::_addmm_activation", 1},
    {"aten::_scaled_mm", 0},
    {"aten::_int_mm", 0},
    {"aten::_grouped_mm", SIZES_UNKNOWN},
    {"aten::_scaled_grouped_mm", SIZES_UNKNOWN},
    {"tex_ts::te_gemm_ts", SIZES_UNKNOWN},
};

static char layout_of(const struct operator_input *input) {
    size_t count = input->sizes.count;
    const int64_t *strides = input->strides.values;
    if (input->strides.count != count)
        return '\0';
    return (char)(strides[count - 1] == 1 ? 'N' : strides[count - 2] == 1 ? 'T' : '?');
}

static void take_sizes(struct shape *shape, const struct operator_input *left,
                       const struct operator_input *right) {
    size_t count = left->sizes.count;
    if (count < 2 || count > MOST_DIMENSIONS || right->sizes.count != count)
        return;
    struct shape sized = {.operator_name = shape->operator_name,
                          .sized = true,
                          .batch = count == 3 ? left->sizes.values[0] : 1,
                          .m = left->sizes.values[count - 2],
                          .k = left->sizes.values[count - 1],
                          .n = right->sizes.values[count - 1]};
    if (sized.batch < 0 || sized.m < 0 || sized.n < 0 || sized.k < 0)
        return;
    *shape = sized;
    shape->layout[0] = layout_of(left);
    shape->layout[1] = layout_of(right);
    snprintf(shape->type, sizeof shape->type, "%s",
             left->type + (text_starts_with(left->type, "c10::") ? strlen("c10::") : 0));
}

bool shape_of_operator(struct shape *shape, const struct trace_event *event) {
    for (size_t i = 0; i < COUNT_OF(matmuls); i++) {
        if (strcmp(event->name, matmuls[i].name) != 0)
            continue;
        *shape = (struct shape){.operator_name = matmuls[i].name};
        int left = matmuls[i].left_operand;
        if (left != SIZES_UNKNOWN)
            take_sizes(shape, &event->inputs[left], &event->inputs[left + 1]);
        return true;
    }
    return false;
}

const char *shape_label(struct arena *arena, const struct shape *shape, const char *kernel_name) {
    if (!shape->operator_name)
        return arena_copy(arena, kernel_name);
    const char *operation = strrchr(shape->operator_name, ':') + 1;
    if (!shape->sized)
        return arena_printf(arena, "%s %s", operation, kernel_name);
    return arena_printf(arena, "%s %s%" PRId64 "x%" PRId64 "x%" PRId64 "%s%s%s%s", operation,
                        shape->batch != 1 ? arena_printf(arena, "%" PRId64 "x", shape->batch) : "", shape->m,
                        shape->n, shape->k, *shape->type ? " " : "", text_valid_utf8(arena, shape->type),
                        *shape->layout ? " " : "", shape->layout);
}

static bool mentions(const char *name, const char *const *words) {
    while (*words && !strcasestr(name, *words))
        words++;
    return *words != NULL;
}

bool name_is_collective(const char *kernel_name) {
    return mentions(kernel_name, (const char *const[]){"nccl", "rccl", "cross_device_reduce", NULL});
}

bool name_is_host_collective(const char *operator_name) {
    return text_starts_with(operator_name, "gloo:") || text_starts_with(operator_name, "mpi:");
}

bool name_suggests_matmul(const char *kernel_name) {
    static const char *const signs[] = {"gemm", "cijk_", "nvjet", "cublaslt", "matmul", NULL};
    /* Convolutions and attention are built from GEMMs, and FBGEMM is mostly embedding tables. */
    static const char *const others[] = {"fbgemm", "implicit", "igemm_",    "cudnn", "miopen", "convol",
                                         "conv_",  "conv2d",   "conv3d",    "fprop", "dgrad",  "wgrad",
                                         "flash",  "fmha",     "attention", NULL};
    return mentions(kernel_name, signs) && !mentions(kernel_name, others);
}

bool name_is_graph_launch(const char *launch_name) {
    return strstr(launch_name, "GraphLaunch") != NULL;
}
