#include "scheduler.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fiber.h"

enum { MOST_COPIES = 256, NAN_BYTE = 0xff };

enum stop { AT_INSTRUCTION, AT_BARRIER, AT_END };

struct copy {
    void *to;
    const void *from;
    unsigned group;
};

struct thread {
    struct fiber fiber;
    warp_instruction *instruction;
    void *operands;
    const char *file; /* of the barrier */
    int line;
    enum stop stop;
    struct copy copies[MOST_COPIES]; /* a ring of those under way */
    unsigned copies_started, copies_finished, groups;
};

struct emulated_index threadIdx, blockIdx, blockDim, gridDim;

static const struct emulated_launch *launch;
static struct thread threads[EMULATED_MOST_THREADS];
static struct fiber scheduler;
static char *shared;
static const char *omitted_barrier;

static _Noreturn void fault(const char *what, const char *detail) {
    fprintf(stderr, "emulator: block %u, thread %u: %s%s\n", blockIdx.x, threadIdx.x, what, detail);
    abort();
}

static struct thread *current(void) {
    return &threads[threadIdx.x];
}

static void stop_at(enum stop stop) {
    current()->stop = stop;
    fiber_switch(&current()->fiber, &scheduler);
}

static void thread_life(void) {
    for (;;) {
        launch->kernel(launch->argument);
        stop_at(AT_END);
    }
}

static unsigned in_order(unsigned step, unsigned count) {
    return blockIdx.x % 2 ? count - 1 - step : step;
}

static void run_warp_to_barrier(unsigned first) {
    unsigned lanes = launch->threads - first < launch->lanes ? launch->threads - first : launch->lanes;
    for (;;) {
        void *operands[EMULATED_MOST_LANES];
        warp_instruction *instruction = NULL;
        for (unsigned step = 0; step < lanes; step++) {
            threadIdx.x = first + in_order(step, lanes);
            fiber_switch(&scheduler, &current()->fiber);
            if (current()->stop == AT_INSTRUCTION)
                instruction = current()->instruction;
        }
        if (!instruction)
            return;
        for (unsigned lane = 0; lane < launch->lanes; lane++) {
            threadIdx.x = first + lane;
            if (lane >= lanes || current()->stop != AT_INSTRUCTION || current()->instruction != instruction)
                fault("it is missing from an instruction that needs its whole warp", "");
            operands[lane] = current()->operands;
        }
        instruction(operands);
    }
}

/* Returns whether the block is at a barrier, and not at its end. */
static bool run_block_to_barrier(void) {
    unsigned warps = (launch->threads + launch->lanes - 1) / launch->lanes;
    for (unsigned step = 0; step < warps; step++)
        run_warp_to_barrier(in_order(step, warps) * launch->lanes);
    const struct thread *first = &threads[0];
    for (threadIdx.x = 1; threadIdx.x < launch->threads; threadIdx.x++)
        if (current()->stop != first->stop || (first->stop == AT_BARRIER && current()->line != first->line))
            fault("it does not reach the same barrier as thread 0, in ",
                  first->stop == AT_BARRIER ? first->file : current()->file);
    return first->stop == AT_BARRIER;
}

static void run_block(void) {
    void *memory;
    if (posix_memalign(&memory, EMULATED_COPY_BYTES, launch->shared_bytes))
        fault("there is no memory for its block", "");
    shared = memset(memory, NAN_BYTE, launch->shared_bytes);
    for (struct thread *thread = threads; thread < threads + launch->threads; thread++) {
        if (!thread->fiber.entry)
            fiber_create(&thread->fiber, thread_life);
        thread->copies_started = thread->copies_finished = thread->groups = 0;
    }
    while (run_block_to_barrier())
        continue;
    free(memory);
}

void emulator_launch(const struct emulated_launch *wanted) {
    launch = wanted;
    omitted_barrier = getenv("EMULATOR_OMIT_BARRIER");
    blockIdx.x = threadIdx.x = 0;
    blockDim.x = launch->threads;
    gridDim.x = launch->blocks;
    for (; blockIdx.x < launch->blocks; blockIdx.x++)
        run_block();
}

void *emulator_shared_memory(void) {
    return shared;
}

void emulator_require_shared(const void *address, const char *instruction) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)shared;
    if (offset >= launch->shared_bytes || launch->shared_bytes - offset < EMULATED_COPY_BYTES)
        fault("an address outside shared memory is given to ", instruction);
    if (offset % EMULATED_COPY_BYTES)
        fault("a misaligned address is given to ", instruction);
}

static bool is_omitted(const char *file, int line) {
    size_t length = strlen(file);
    return strncmp(omitted_barrier, file, length) == 0 && omitted_barrier[length] == ':' &&
           strtol(omitted_barrier + length + 1, NULL, 10) == line;
}

void emulator_barrier(const char *file, int line) {
    if (omitted_barrier && is_omitted(file, line))
        return;
    current()->file = file;
    current()->line = line;
    stop_at(AT_BARRIER);
}

void emulator_meet(warp_instruction *instruction, void *operands) {
    current()->instruction = instruction;
    current()->operands = operands;
    stop_at(AT_INSTRUCTION);
}

void emulator_spoil(void *to) {
    emulator_require_shared(to, "copy_async");
    memset(to, NAN_BYTE, EMULATED_COPY_BYTES);
}

void emulator_copy_async(void *to, const void *from) {
    struct thread *thread = current();
    emulator_spoil(to);
    if ((uintptr_t)from % EMULATED_COPY_BYTES)
        fault("a misaligned address is given to ", "copy_async");
    if (thread->copies_started - thread->copies_finished == MOST_COPIES)
        fault("it has more copies under way than the emulator can hold", "");
    thread->copies[thread->copies_started++ % MOST_COPIES] = (struct copy){to, from, thread->groups};
}

void emulator_copy_commit(void) {
    current()->groups++;
}

void emulator_copy_wait(unsigned pending_groups) {
    static const char zeros[EMULATED_COPY_BYTES];
    struct thread *thread = current();
    for (; thread->copies_finished < thread->copies_started; thread->copies_finished++) {
        const struct copy *copy = &thread->copies[thread->copies_finished % MOST_COPIES];
        if (copy->group + pending_groups >= thread->groups)
            return;
        memcpy(copy->to, copy->from ? copy->from : zeros, EMULATED_COPY_BYTES);
    }
}
