/* An operator with its inputs, which is what makes two matmul calls comparable. */
#ifndef KERNLAP_TRACE_SHAPES_H
#define KERNLAP_TRACE_SHAPES_H

#include "trace/events.h"

enum operator_kind {
    OPERATOR_OTHER,        /* its kernels' own names say whether they are matmuls */
    OPERATOR_NO_MATMUL,    /* none of its kernels is, whatever its name */
    OPERATOR_NAMED_MATMUL, /* only its name suggests one, as that of _C::cutlass_scaled_mm does */
    OPERATOR_MATMUL,       /* one of PyTorch's own */
};

/* Another type or layout runs another kernel, so they are part of it. */
struct shape {
    const char *operator_name; /* NULL for a kernel that has no operator */
    enum operator_kind kind;

    bool sized; /* only where the operator's arguments are known */
    int64_t batch, m, n, k;
    char type[LONGEST_WORD];
    char layout[3]; /* "NT": for each operand, N if its rows are contiguous and T if its columns are */

    const char *inputs; /* or else its first inputs, as "[64x32,32x16] Half"; may be NULL */
};

/* False unless the operator is one of PyTorch's own matmuls. */
bool shape_of_matmul(struct shape *shape, const struct trace_event *event);

enum { LONGEST_INPUTS = 320 };

/* Writes the text for a shape's `inputs`, or "" if no sizes were recorded. */
void shape_describe_inputs(char text[LONGEST_INPUTS], const struct trace_event *event);

/* "addmm 141x512x512 BFloat16 NT", with any batch first. `kernel_name` is added unless it is NULL. */
const char *shape_label(struct arena *arena, const struct shape *shape, const char *kernel_name);

#endif
