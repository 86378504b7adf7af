#include "linattn/shape.h"

#include <limits.h>
#include <stdint.h>

#include "harness/label.h"
#include "harness/npy.h"

/* Far beyond any memory, and small enough that sizes computed from them cannot overflow. */
#define MOST_ELEMENTS 0x1p48
enum { MOST_TOKENS = INT32_MAX, LARGEST_DIM = 1 << 20 };

/* The sequence lengths at T = 8192. At another T they keep their proportions. */
enum { LAYOUT_TOKENS = 8192, MOST_LAYOUT_SEQUENCES = 8 };
static const struct layout {
    const char *name;
    size_t lengths[MOST_LAYOUT_SEQUENCES];
} layouts[] = {
    {"fixed", {8192}},
    {"ragged", {1300, 547, 2048, 963, 271, 3063}},
    {"uniform", {1024, 1024, 1024, 1024, 1024, 1024, 1024, 1024}},
};

static int check_sizes(const struct shape *shape, struct error *err) {
    const struct extents extents = EXTENTS(shape->batch, shape->tokens, shape->heads, shape->dim);
    if (extents_product(&extents) == 0)
        return fail_input(err, "every size must be 1 or more");
    if (extents_product(&extents) > MOST_ELEMENTS || shape->tokens > MOST_TOKENS || shape->dim > LARGEST_DIM)
        return fail_input(err, "it is too large for memory");
    return 0;
}

/* A sequence that a small T leaves empty is dropped. */
static void apply_layout(struct arena *arena, struct shape *shape, const struct layout *layout) {
    size_t *starts = ARENA_ARRAY(arena, size_t, MOST_LAYOUT_SEQUENCES + 1), covered = 0;
    shape->sequences = 0;
    for (size_t i = 0; i < MOST_LAYOUT_SEQUENCES; i++) {
        covered += layout->lengths[i];
        size_t end = covered * shape->tokens / LAYOUT_TOKENS;
        if (end > starts[shape->sequences])
            starts[++shape->sequences] = end;
    }
    shape->starts = starts;
}

int shape_parse(struct arena *arena, struct shape *shape, const char *label, struct error *err) {
    const char *rest = label;
    const struct layout *layout = NULL;
    for (size_t i = 0; i < COUNT_OF(layouts) && !layout; i++)
        if (label_take(&rest, layouts[i].name))
            layout = &layouts[i];
    int batch = 1, tokens, heads, dim;
    if ((!layout && label_take_number(&rest, "B", &batch, 1, INT_MAX, err)) ||
        label_take_number(&rest, "_T", &tokens, 1, MOST_TOKENS, err) ||
        label_take_number(&rest, "_H", &heads, 1, INT_MAX, err) ||
        label_take_number(&rest, "_D", &dim, 1, LARGEST_DIM, err) || label_end(rest, err))
        return fail_within(err, "\"%s\" is not like B2_T512_H4_D64 or {fixed,ragged,uniform}_T512_H4_D64",
                           label);
    *shape = (struct shape){batch, tokens, heads, dim, .sequences = batch};
    if (check_sizes(shape, err))
        return fail_within(err, "%s", label);
    if (layout)
        apply_layout(arena, shape, layout);
    return 0;
}

static int load_lengths(struct arena *arena, struct shape *shape, const char *path, struct error *err) {
    struct extents extents;
    size_t tokens = shape->batch * shape->tokens;
    if (npy_read_extents(&extents, path, ELEMENT_INT32, err))
        return -1;
    if (extents.rank != 1 || extents.sizes[0] > tokens)
        return fail_input(err, "%s: has shape %s, but must be a list of at most %zu lengths", path,
                          extents_text(arena, &extents), tokens);
    size_t count = extents.sizes[0], *starts = ARENA_ARRAY(arena, size_t, count + 1);
    int32_t *lengths = ARENA_ARRAY(arena, int32_t, count);
    if (npy_read(lengths, path, ELEMENT_INT32, &extents, err))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (lengths[i] < 1)
            return fail_input(err, "%s: lengths[%zu] is %d, but must be 1 or more", path, i, lengths[i]);
        starts[i + 1] = starts[i] + (size_t)lengths[i];
    }
    if (starts[count] != tokens)
        return fail_input(err, "%s: the lengths add up to %zu, but q has %zu tokens", path, starts[count],
                          tokens);
    shape->sequences = count;
    shape->starts = starts;
    return 0;
}

int shape_load(struct arena *arena, struct shape *shape, const char *folder, bool varlen, struct error *err) {
    const char *path = npy_path(arena, folder, "q");
    struct extents q;
    if (npy_read_extents(&q, path, ELEMENT_FLOAT32, err))
        return -1;
    if (q.rank != 4)
        return fail_input(err, "%s: has shape %s, but must have (B, T, H, D)", path, extents_text(arena, &q));
    *shape = (struct shape){q.sizes[0], q.sizes[1], q.sizes[2], q.sizes[3], .sequences = q.sizes[0]};
    if (check_sizes(shape, err))
        return fail_within(err, "%s: has shape %s", path, extents_text(arena, &q));
    return varlen ? load_lengths(arena, shape, npy_path(arena, folder, "lengths"), err) : 0;
}

size_t shape_longest(const struct shape *shape) {
    if (!shape->starts)
        return shape->tokens;
    size_t longest = 0;
    for (size_t i = 0; i < shape->sequences; i++)
        longest = shape_length(shape, i) > longest ? shape_length(shape, i) : longest;
    return longest;
}
