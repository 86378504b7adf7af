/* A unit is one of the pool's threads. The first ones are the sort's, and the last ones the all-gather's. One
 * thread moves a whole token, so the result is the same to the bit on any number of them. */
#include "ragged/cpu/launch.h"

#include <stdatomic.h>
#include <string.h>

#include "device/cpu.h"
#include "device/host.h"
#include "device/prefetch.h"
#include "ragged/cpu/kernel.h"
#include "ragged/ragged.h"

enum {
    FLOATS_PER_TASK = 1 << 15, /* of tokens: enough to hide the shared counter */
    LEAST_STREAMED_BYTES =
        16 << 20, /* a smaller phase fits in the last cache, and is faster for staying there */
};

static token_mover *const mover_for[ISA_COUNT] = {
#ifdef __x86_64__
    [ISA_AVX512] = move_tokens_avx512,
    [ISA_AVX2] = move_tokens_avx2,
#endif
    [ISA_PORTABLE] = move_tokens_portable,
};

struct state {
    struct ragged ragged;
    const struct cpu_device *cpu;
    const int *cpus; /* one for each thread; NULL unless they are pinned */
};

struct call {
    const struct state *state;
    const struct step *step;
    atomic_size_t next_token; /* tokens have different numbers of rows, so threads take them as they go */
};

static void move_tokens(struct call *call) {
    const struct movement *movement = call->step->movement;
    size_t tokens = (size_t)movement->tokens, hidden = (size_t)movement->hidden;
    size_t at_once = (FLOATS_PER_TASK + hidden - 1) / hidden;
    double bytes =
        ragged_bytes(&call->state->ragged.problem, movement->to_experts ? PHASE_DISPATCH : PHASE_COMBINE);
    bool streaming = hidden % FLOATS_PER_LINE == 0 && bytes >= LEAST_STREAMED_BYTES;
    for (size_t first; (first = atomic_fetch_add(&call->next_token, at_once)) < tokens;)
        mover_for[call->state->cpu->isa](movement, first, first + at_once < tokens ? first + at_once : tokens,
                                         streaming);
}

/* One long run for each thread, which is what memcpy is fastest at. */
static void copy_share(const struct plain_copy *copy, size_t share, size_t shares) {
    size_t first = copy->bytes * share / shares, end = copy->bytes * (share + 1) / shares;
    memcpy((char *)copy->to + first, (const char *)copy->from + first, end - first);
}

/* A thread that is on both sides takes them in turn, as a multiprocessor would their blocks. */
static void run_thread(void *context, size_t task, size_t thread) {
    (void)task;
    struct call *call = context;
    const struct step *step = call->step;
    size_t granted = (size_t)step->grant->granted, beside = (size_t)step->grant->beside;
    size_t first_beside = (size_t)call->state->cpu->threads - beside;
    if (step->gather && thread >= first_beside)
        copy_share(step->gather, thread - first_beside, beside);
    if (step->memcpy && thread < granted)
        copy_share(step->memcpy, thread, granted);
    if (step->movement && thread < granted)
        move_tokens(call);
}

static int run_step(void *context, const struct step *step, struct error *err) {
    (void)err;
    const struct state *state = context;
    pool_run(state->cpu->pool, run_thread, &(struct call){.state = state, .step = step},
             (size_t)state->cpu->threads);
    return 0;
}

static int pin_threads(struct state *state, struct error *err) {
    struct arena *arena = state->ragged.arena;
    int threads = state->cpu->threads, usable = host_usable_cpus();
    if (threads > usable)
        return fail_input(err, "%d threads cannot each have one of %d CPU%s", threads, usable,
                          plural((size_t)usable));
    int *cpus = ARENA_ARRAY(arena, int, (size_t)threads);
    if (host_choose_cpus(arena, "", cpus, (size_t)threads, err) || pool_pin(state->cpu->pool, cpus, err))
        return -1;
    state->cpus = cpus;
    return 0;
}

static void unpin_threads(void *context) {
    struct state *state = context;
    if (state->cpus)
        pool_unpin(state->cpu->pool);
    state->cpus = NULL;
}

static int grant_threads(void *context, struct grant *grant, bool reserve, struct error *err) {
    struct state *state = context;
    grant->mechanism = reserve ? "by pinned threads" : "by thread cap";
    if (!reserve)
        unpin_threads(state);
    else if (!state->cpus && pin_threads(state, err))
        return -1;
    grant->cpus_beside = reserve ? state->cpus + state->cpu->threads - grant->beside : NULL;
    return 0;
}

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    (void)case_index;
    struct state *state = context;
    state->cpu = cpu_of(job->device);
    state->ragged.engine = (struct ragged_engine){
        .units = state->cpu->threads,
        .unit_name = state->cpu->threads == 1 ? "thread" : "threads",
        .gather_label = "memcpy",
        .has_memcpy = true,
        .grant = grant_threads,
        .run = run_step,
    };
    return ragged_plan(&state->ragged, job, err);
}

const struct benchmark ragged_sort_on_cpu = {
    RAGGED_DESCRIPTOR,
    .state_size = sizeof(struct state),
    .plan = plan,
    .release = unpin_threads,
};
