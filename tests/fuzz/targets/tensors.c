/* What the shipped benchmarks read. */
#include <string.h>

#include "harness/npy.h"
#include "linattn/shape.h"
#include "targets.h"

/* The sequences are not empty, and cover every token once. */
static void require_whole(const struct shape *shape) {
    REQUIRE(shape->batch && shape->tokens && shape->heads && shape->dim && shape->sequences);
    REQUIRE(shape_start(shape, 0) == 0 &&
            shape_start(shape, shape->sequences) == shape->batch * shape->tokens);
    for (size_t i = 0; shape->starts && i < shape->sequences; i++)
        REQUIRE(shape->starts[i] < shape->starts[i + 1] && shape_length(shape, i) <= shape_longest(shape));
}

static void require_same_when_saved(struct trial *trial, const char *path, enum element_type type) {
    struct extents extents;
    if (refused(trial, npy_read_extents(&extents, path, type, &trial->err), path))
        return;
    size_t bytes = (size_t)extents_product(&extents) * ELEMENT_BYTES;
    char *first = arena_alloc(trial->arena, bytes, 1), *second = arena_alloc(trial->arena, bytes, 1);
    const char *copy = trial_path(trial, "copy.npy");
    REQUIRE_SUCCESS(trial, npy_read(first, path, type, &extents, &trial->err));
    REQUIRE_SUCCESS(trial, npy_write(copy, first, type, &extents, &trial->err));
    REQUIRE_SUCCESS(trial, npy_read(second, copy, type, &extents, &trial->err));
    REQUIRE(memcmp(first, second, bytes) == 0);
}

/* The parts are q.npy and lengths.npy. */
void fuzz_npy(struct trial *trial) {
    require_same_when_saved(trial, trial_file(trial, "q.npy"), ELEMENT_FLOAT32);
    require_same_when_saved(trial, trial_file(trial, "lengths.npy"), ELEMENT_INT32);
    struct shape shape;
    if (!refused(trial, shape_load(trial->arena, &shape, trial_path(trial, ""), true, &trial->err), ".npy"))
        require_whole(&shape);
}

void fuzz_shape(struct trial *trial) {
    struct shape shape;
    if (!refused(trial, shape_parse(trial->arena, &shape, trial->whole, &trial->err), NULL))
        require_whole(&shape);
}
