/* What the shipped benchmarks read. */
#include <string.h>

#include "gemm/cases.h"
#include "harness/npy.h"
#include "linattn/shape.h"
#include "ragged/budget.h"
#include "ragged/routing.h"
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

static const char *next_word(struct trial *trial) {
    struct text part = trial_part(trial);
    return text_string(&part);
}

/* The parts are --variant and --shape, of the gemm or the blas benchmark. */
void fuzz_gemm_shape(struct trial *trial) {
    const char *variant = next_word(trial), *label = next_word(trial);
    const struct strings names = {&variant, 1, 1};
    struct gemm_cases cases = {0};
    if (refused(trial, cases_of_precisions(trial->arena, &cases, &names, label, &trial->err), NULL) &&
        refused(trial, cases_of_functions(trial->arena, &cases, &names, label, &trial->err), NULL))
        return;
    REQUIRE(cases.count == 1);
    const struct product *product = &cases.items[0].product;
    REQUIRE(product->m > 0 && product->n > 0 && product->k > 0 && product->batch > 0);
}

/* The buffer's rows are given out once each, from the first. */
static void require_sorted(struct trial *trial, struct routing *routing, enum spread spread) {
    routing_draw(trial->arena, routing, spread, 1);
    routing_sort(trial->arena, routing);
    bool *taken = ARENA_ARRAY(trial->arena, bool, routing->capacity);
    size_t kept = 0;
    for (const int32_t *row = routing->rows; row < routing->rows + routing_slots(routing); row++)
        if (*row != NO_ROW) {
            REQUIRE((size_t)*row < routing->kept && !taken[*row]);
            taken[*row] = true;
            kept++;
        }
    REQUIRE(kept == routing->kept);
}

/* The parts are the ragged sort's --budget, --shape, --shard and --routing. */
void fuzz_ragged(struct trial *trial) {
    enum { UNITS = 132, MOST_SLOTS_SORTED = 1000 };
    struct error *err = &trial->err;
    struct budget budget;
    struct routing routing;
    enum spread spread;
    if (!refused(trial, budget_parse(trial->arena, &budget, next_word(trial), UNITS, err), NULL))
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            REQUIRE(budget.asked[phase] > 0);
    if (refused(trial, routing_parse_shape(&routing, next_word(trial), err), NULL) ||
        refused(trial, routing_parse_shard(&routing, next_word(trial), err), NULL) ||
        refused(trial, spread_parse(&spread, next_word(trial), &routing, err), NULL))
        return;
    REQUIRE(routing.shard < routing.shards &&
            routing_local_experts(&routing) * routing.shards == routing.experts);
    if (routing_slots(&routing) <= MOST_SLOTS_SORTED)
        require_sorted(trial, &routing, spread);
}
