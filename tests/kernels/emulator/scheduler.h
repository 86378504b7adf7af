/* Runs a GPU kernel's threads on one CPU thread, in orders that a GPU is allowed and that show up its faults:
 *
 * - Each warp runs all the way to the next block barrier before another starts, and each lane to the next
 *   instruction that needs the whole warp. Even blocks go upwards, and odd ones downwards.
 * - Shared memory starts as NaN, and has its exact size, for AddressSanitizer to guard.
 * - An asynchronous copy spoils its destination at once, and arrives only when it is waited for.
 *
 * A fault that it sees itself ends the process with a message. It has no notion of time. */
#ifndef KERNLAP_TESTS_EMULATOR_SCHEDULER_H
#define KERNLAP_TESTS_EMULATOR_SCHEDULER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EMULATED_MOST_THREADS = 1024, EMULATED_MOST_LANES = 64, EMULATED_COPY_BYTES = 16 };

struct emulated_launch {
    unsigned blocks, threads, lanes;
    size_t shared_bytes;
    void (*kernel)(const void *argument);
    const void *argument;
};

void emulator_launch(const struct emulated_launch *wanted);

/* The rest is for a kernel's threads. */
struct emulated_index {
    unsigned x;
};
extern struct emulated_index threadIdx, blockIdx, blockDim, gridDim;

void *emulator_shared_memory(void);

/* Faults unless these 16 bytes are aligned and in shared memory. */
void emulator_require_shared(const void *address, const char *instruction);

/* $EMULATOR_OMIT_BARRIER, as FILE:LINE, names one to pass by. Tests plant faults in real kernels with it. */
void emulator_barrier(const char *file, int line);

/* Waits for every lane of the warp. Then `instruction` runs once, on the operands of them all. */
typedef void warp_instruction(void *const *operands);
void emulator_meet(warp_instruction *instruction, void *operands);

/* Fills the destination of a copy with NaN. */
void emulator_spoil(void *to);

/* `from` is NULL for zeros. */
void emulator_copy_async(void *to, const void *from);
void emulator_copy_commit(void);
void emulator_copy_wait(unsigned pending_groups);

#ifdef __cplusplus
}
#endif

#endif
