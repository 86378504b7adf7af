/* The real ragged-sort benchmark with its kernels replaced by a plain one, in which one fault is planted.
 * Each fault is a benchmark of its own. With $ON_EMULATOR they work on bf16, behind the GPU's side of the
 * benchmark. */
#include <stdlib.h>
#include <string.h>

#include "device/cpu.h"
#include "device/gpu/gpu.h"
#include "harness/command.h"
#include "ragged/cpu/launch.h"
#include "ragged/gpu/launch.h"
#include "ragged/ragged.h"

#define FAULTS(X)                                                                                            \
    X(nothing), X(swaps_two_rows), X(unstable_sort), X(unweighted_backward), X(forgets_last_slot),           \
        X(multiplies_padding_by_zero), X(clears_padding), X(skips_unrouted_tokens), X(sums_in_bf16),         \
        X(order_depends_on_budget), X(short_gather), X(wrong_while_timed), X(scripted_times)

#define ENUMERATOR(name) FAULT_##name
#define NAME(name) #name
enum fault { FAULTS(ENUMERATOR), FAULT_COUNT };
static const char *const names[] = {FAULTS(NAME)};

static enum fault fault;
static const struct benchmark *real;
static const struct storage *storage;

static float get(const void *elements, size_t index) {
    float value;
    if (!storage)
        return ((const float *)elements)[index];
    storage->decode(&value, (const char *)elements + index * storage->bytes, 1);
    return value;
}

static void set(void *elements, size_t index, float value) {
    if (storage)
        storage->encode((char *)elements + index * storage->bytes, &value, 1);
    else
        ((float *)elements)[index] = value;
}

/* An unstable sort is consistent with itself, so every phase has the swap, and they stay adjoint. */
static int32_t row_of(const struct movement *call, size_t slot) {
    bool swapped =
        fault == FAULT_unstable_sort || (fault == FAULT_swaps_two_rows && call->to_experts && !call->weights);
    int32_t row = call->rows[slot];
    return swapped && (row == 0 || row == 1) ? 1 - row : row;
}

static void send_element(const struct routing *routing, const struct movement *call, size_t token,
                         size_t column) {
    for (size_t slot = token * routing->top_k; slot < (token + 1) * routing->top_k; slot++) {
        float weight = call->weights && fault != FAULT_unweighted_backward ? call->weights[slot] : 1;
        if (row_of(call, slot) != NO_ROW)
            set(call->to, (size_t)row_of(call, slot) * routing->hidden + column,
                weight * get(call->from, token * routing->hidden + column));
    }
    if (fault == FAULT_clears_padding)
        set(call->to, routing->kept * routing->hidden + column, 0);
}

static void collect_element(const struct routing *routing, const struct step *step, size_t token,
                            size_t column) {
    const struct movement *call = step->movement;
    bool backwards = fault == FAULT_order_depends_on_budget && !step->grant->shared, routed = false;
    float sum = 0;
    for (size_t i = 0; i < routing->top_k - (fault == FAULT_forgets_last_slot && !call->weights); i++) {
        size_t slot = token * routing->top_k + (backwards ? routing->top_k - 1 - i : i);
        int32_t row = row_of(call, slot);
        if (row != NO_ROW)
            sum += (call->weights ? call->weights[slot] : 1) *
                   get(call->from, (size_t)row * routing->hidden + column);
        else if (fault == FAULT_multiplies_padding_by_zero)
            sum += 0 * get(call->from, routing->kept * routing->hidden + column);
        routed |= row != NO_ROW;
        sum = fault == FAULT_sums_in_bf16 ? round_to_bf16(sum) : sum;
    }
    if (routed || fault != FAULT_skips_unrouted_tokens)
        set(call->to, token * routing->hidden + column, sum);
}

static int run_step(void *state, const struct step *step, struct error *err) {
    (void)err;
    static size_t movements;
    const struct routing *routing = &((const struct ragged *)state)->problem.routing;
    const struct plain_copy *copy = step->gather ? step->gather : step->memcpy;
    if (copy)
        memcpy(copy->to, copy->from, copy->bytes);
    if (step->gather && fault == FAULT_short_gather)
        memset((char *)copy->to + copy->bytes - sizeof(float), 0, sizeof(float));
    if (!step->movement)
        return 0;
    for (size_t i = 0; i < routing->tokens * routing->hidden; i++) {
        if (step->movement->to_experts)
            send_element(routing, step->movement, i / routing->hidden, i % routing->hidden);
        else
            collect_element(routing, step, i / routing->hidden, i % routing->hidden);
    }
    if (fault == FAULT_wrong_while_timed && ++movements > 2)
        set(step->movement->to, 0, 7);
    return 0;
}

/* $MS_ROW_BUDGET has a row's milliseconds, such as MS_both_half. Several, with spaces, take turns. Without it
 * a call takes 1. */
static int scripted_time(void *state, const struct row *row, size_t calls, struct lap *lap,
                         struct error *err) {
    static size_t laps[64];
    struct arena *arena = ((struct ragged *)state)->arena;
    char *script = getenv(arena_printf(arena, "MS_%s_%s", row->name, pairs_get(&row->params, "budget")));
    double times[8] = {1};
    size_t count = 0;
    while (script && *script && count < COUNT_OF(times))
        times[count++] = strtod(script, &script);
    lap->seconds = 1e-3 * (double)calls * times[count ? laps[row->kind]++ % count : 0];
    return real->launch(state, row, err);
}

static int plan(void *state, size_t case_index, struct job *job, struct error *err) {
    struct ragged *ragged = state;
    int result = real->plan(state, case_index, job, err);
    ragged->engine.run = run_step;
    storage = ragged->engine.storage;
    return result;
}

int main(int argc, char **argv) {
    bool emulated = getenv("ON_EMULATOR") != NULL;
    while (argc > 1 && fault < FAULT_COUNT && !text_equal(argv[1], names[fault]))
        fault++;
    real = emulated ? &ragged_sort_on_gpu : &ragged_sort_on_cpu;
    struct benchmark wrong = *real;
    const struct benchmark *table[] = {&wrong};
    wrong.name = names[fault % FAULT_COUNT];
    wrong.plan = plan;
    wrong.time = fault == FAULT_scripted_times ? scripted_time : NULL;
    const struct benchmark_program program = {"wrong-ragged", emulated ? &gpu_backend : &cpu_backend, table,
                                              1};
    return benchmark_main(&program, argc, argv);
}
