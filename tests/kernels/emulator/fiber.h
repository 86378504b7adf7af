/* Stacks to switch between, with AddressSanitizer kept informed. */
#ifndef KERNLAP_TESTS_EMULATOR_FIBER_H
#define KERNLAP_TESTS_EMULATOR_FIBER_H

#include <stddef.h>

/* swapcontext works everywhere, but makes a system call each time, and a kernel switches millions of times.
 */
#if defined(__x86_64__) && !defined(FIBER_PORTABLE)
#define FIBER_BY_HAND
#else
#include <ucontext.h>
#endif

/* A zeroed one stands for the caller's own stack. */
struct fiber {
#ifdef FIBER_BY_HAND
    void *stack_pointer;
#else
    ucontext_t context;
#endif
    void (*entry)(void);
    const void *stack;
    size_t stack_bytes;
};

/* Gives it a stack, which lasts as long as the process. `entry` must never return. */
void fiber_create(struct fiber *fiber, void (*entry)(void));

/* Returns when some fiber switches back to `from`. */
void fiber_switch(struct fiber *from, struct fiber *to);

#endif
