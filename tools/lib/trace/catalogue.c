#include "trace/catalogue.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_SHAPE_KEY = LONGEST_INPUTS + 32 };

struct catalogue catalogue_open(struct arena *arena) {
    return (struct catalogue){.arena = arena,
                              .rules = name_rules_compile(arena),
                              .kernels.arena = arena,
                              .operators.arena = arena,
                              .shapes.arena = arena};
}

static const char *as_utf8(struct arena *arena, const char *kept) {
    return text_is_utf8(kept) ? kept : text_valid_utf8(arena, kept);
}

struct kernel_name *catalogue_kernel(struct catalogue *catalogue, const char *name) {
    struct kernel_name *known = map_get(&catalogue->kernels, name);
    if (!known) {
        const char *kept = arena_copy(catalogue->arena, name);
        known = ARENA_NEW(catalogue->arena, struct kernel_name);
        known->text = as_utf8(catalogue->arena, kept);
        known->hint = name_hint_of(&catalogue->rules, name);
        map_add(&catalogue->kernels, kept, known);
        LIST_PUSH(catalogue->arena, &catalogue->kernel_names, known);
    }
    return known;
}

static enum operator_kind kind_of(const struct catalogue *catalogue, const struct trace_event *event) {
    if (shape_of_matmul(&(struct shape){0}, event))
        return OPERATOR_MATMUL;
    enum name_hint hint = name_hint_of(&catalogue->rules, event->name);
    if (hint == HINT_MATMUL)
        return OPERATOR_NAMED_MATMUL;
    return hint == HINT_NO_MATMUL ? OPERATOR_NO_MATMUL : OPERATOR_OTHER;
}

/* The operator, as yet without its inputs. */
static const struct shape *bare_operator(struct catalogue *catalogue, const struct trace_event *event) {
    struct shape *known = map_get(&catalogue->operators, event->name);
    if (!known) {
        const char *kept = arena_copy(catalogue->arena, event->name);
        known = ARENA_NEW(catalogue->arena, struct shape);
        known->operator_name = as_utf8(catalogue->arena, kept);
        known->kind = kind_of(catalogue, event);
        map_add(&catalogue->operators, kept, known);
    }
    return known;
}

static const struct shape *known_shape(struct catalogue *catalogue, const char *key,
                                       const struct shape *shape) {
    struct shape *known = map_get(&catalogue->shapes, key);
    if (!known) {
        known = ARENA_NEW(catalogue->arena, struct shape);
        *known = *shape;
        known->inputs = arena_copy(catalogue->arena, shape->inputs);
        map_add(&catalogue->shapes, arena_copy(catalogue->arena, key), known);
    }
    return known;
}

const struct shape *catalogue_operator(struct catalogue *catalogue, const struct trace_event *event) {
    const struct shape *bare = bare_operator(catalogue, event);
    /* Most operators are PyTorch's own and run no GEMM, so their many shapes are not worth the memory. */
    if (bare->kind == OPERATOR_NO_MATMUL ||
        (bare->kind == OPERATOR_OTHER && text_starts_with(event->name, "aten::")))
        return bare;

    char key[LONGEST_SHAPE_KEY], inputs[LONGEST_INPUTS];
    struct shape shape = *bare;
    if (bare->kind == OPERATOR_MATMUL && shape_of_matmul(&shape, event)) {
        snprintf(key, sizeof key, "%s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s",
                 shape.operator_name, shape.batch, shape.m, shape.n, shape.k, shape.layout, shape.type);
        return known_shape(catalogue, key, &shape);
    }
    shape_describe_inputs(inputs, event);
    if (!*inputs)
        return bare;
    shape.inputs = inputs;
    snprintf(key, sizeof key, "%p %s", (const void *)bare, inputs);
    return known_shape(catalogue, key, &shape);
}
