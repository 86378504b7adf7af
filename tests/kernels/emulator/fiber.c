#include "fiber.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 64 << 10 };

/* Weak, so that they are null in a build without the sanitizer. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **saved, const void *stack, size_t bytes);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *saved, const void **stack, size_t *bytes);

static struct fiber *leaving, *arriving;

static void arrive(void *saved) {
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(saved, &leaving->stack, &leaving->stack_bytes);
}

static void begin(void) {
    arrive(NULL);
    arriving->entry();
}

#ifdef FIBER_BY_HAND
enum { SAVED_REGISTERS = 6 };

/* The registers are those that the System V ABI has a function preserve. */
void fiber_exchange_stacks(void **from, void *to);
__asm__(".pushsection .text\n"
        ".globl fiber_exchange_stacks\n"
        "fiber_exchange_stacks:\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi)\n"
        "mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "ret\n"
        ".popsection\n");

/* The last word is where begin's own return address would be, which leaves the stack aligned as after a call.
 */
static void aim_at_begin(struct fiber *fiber, char *stack) {
    void (**return_address)(void) = (void (**)(void))(stack + STACK_BYTES) - 2;
    *return_address = begin;
    fiber->stack_pointer = return_address - SAVED_REGISTERS;
}

static void exchange(struct fiber *from, struct fiber *to) {
    fiber_exchange_stacks(&from->stack_pointer, to->stack_pointer);
}
#else
static void aim_at_begin(struct fiber *fiber, char *stack) {
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&fiber->context, begin, 0);
}

static void exchange(struct fiber *from, struct fiber *to) {
    swapcontext(&from->context, &to->context);
}
#endif

void fiber_create(struct fiber *fiber, void (*entry)(void)) {
    char *block =
        mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED || mprotect(block, GUARD_BYTES, PROT_NONE)) {
        perror("emulator: cannot make a stack");
        abort();
    }
    *fiber = (struct fiber){.entry = entry, .stack = block + GUARD_BYTES, .stack_bytes = STACK_BYTES};
    aim_at_begin(fiber, block + GUARD_BYTES);
}

void fiber_switch(struct fiber *from, struct fiber *to) {
    void *saved = NULL;
    leaving = from;
    arriving = to;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&saved, to->stack, to->stack_bytes);
    exchange(from, to);
    arrive(saved);
}
