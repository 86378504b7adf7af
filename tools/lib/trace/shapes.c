#include "trace/shapes.h"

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

static const char *short_type(const struct operator_input *input) {
    return input->type + (text_starts_with(input->type, "c10::") ? strlen("c10::") : 0);
}

static void take_sizes(struct shape *shape, const struct operator_input *left,
                       const struct operator_input *right) {
    size_t count = left->sizes.count;
    if (count < 2 || count > MOST_DIMENSIONS || right->sizes.count != count)
        return;
    struct shape sized = {.operator_name = shape->operator_name,
                          .kind = shape->kind,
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
    snprintf(shape->type, sizeof shape->type, "%s", short_type(left));
}

bool shape_of_matmul(struct shape *shape, const struct trace_event *event) {
    for (size_t i = 0; i < COUNT_OF(matmuls); i++) {
        if (strcmp(event->name, matmuls[i].name) != 0)
            continue;
        *shape = (struct shape){.operator_name = matmuls[i].name, .kind = OPERATOR_MATMUL};
        int left = matmuls[i].left_operand;
        if (left != SIZES_UNKNOWN)
            take_sizes(shape, &event->inputs[left], &event->inputs[left + 1]);
        return true;
    }
    return false;
}

static size_t describe_sizes(char *text, size_t room, const struct extents *sizes) {
    size_t length = 0;
    for (size_t i = 0; i < sizes->count && i < MOST_DIMENSIONS; i++)
        length +=
            (size_t)snprintf(text + length, room - length, "%s%" PRId64, i ? "x" : "", sizes->values[i]);
    if (sizes->count > MOST_DIMENSIONS)
        length += (size_t)snprintf(text + length, room - length, "x...");
    return length;
}

void shape_describe_inputs(char text[LONGEST_INPUTS], const struct trace_event *event) {
    _Static_assert(LONGEST_INPUTS > sizeof "x9223372036854775807" * MOST_INPUTS * MOST_DIMENSIONS +
                                        MOST_INPUTS * sizeof "x...," + LONGEST_WORD,
                   "the longest description must fit");
    const struct operator_input *first = NULL;
    size_t length = 0;
    for (const struct operator_input *input = event->inputs; input < event->inputs + MOST_INPUTS; input++) {
        if (!input->sizes.count)
            continue;
        text[length++] = first ? ',' : '[';
        length += describe_sizes(text + length, LONGEST_INPUTS - length, &input->sizes);
        first = first ? first : input;
    }
    text[length] = '\0';
    if (first)
        snprintf(text + length, LONGEST_INPUTS - length, "]%s%s", *first->type ? " " : "", short_type(first));
}

static const char *sizes_text(struct arena *arena, const struct shape *shape) {
    const char *batch = shape->batch != 1 ? arena_printf(arena, "%" PRId64 "x", shape->batch) : "";
    return arena_printf(arena, "%s%" PRId64 "x%" PRId64 "x%" PRId64, batch, shape->m, shape->n, shape->k);
}

const char *shape_label(struct arena *arena, const struct shape *shape, const char *kernel_name) {
    const char *operation =
        shape->kind == OPERATOR_MATMUL ? strrchr(shape->operator_name, ':') + 1 : shape->operator_name;
    const char *parts[] = {operation, shape->sized ? sizes_text(arena, shape) : shape->inputs, shape->type,
                           shape->layout, text_equal(kernel_name, operation) ? NULL : kernel_name};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i] && *parts[i])
            LIST_PUSH(arena, &words, parts[i]);
    return text_valid_utf8(arena, strings_join(arena, &words, " "));
}
