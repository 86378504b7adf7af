/* The real harness and the real linattn kernels, with one fault added after each call. Each fault is a
 * benchmark of its own. They show that the harness catches what it claims to, and are never shipped. */
#include <math.h>

#include "bandwidth/bandwidth.h"
#include "bandwidth/cpu/copy.h"
#include "device/cpu.h"
#include "harness/command.h"
#include "linattn/cpu/launch.h"
#include "linattn/linattn.h"

/* What a fault sees once the right kernel has run. */
struct call {
    const struct problem *problem;
    bool backward;
    size_t number; /* from 1, over the whole process */
    float old_last_output;
};

typedef int fault(const struct call *call, struct error *err);

static float *first_of(const struct tensor *tensor) {
    return tensor->device;
}

static float *last_of(const struct tensor *tensor) {
    return first_of(tensor) + tensor->count - 1;
}

static int launch_with(fault *spoil, void *state, const struct row *row, struct error *err) {
    static size_t calls;
    const struct problem *problem = &((const struct linattn *)state)->problem;
    const struct call call = {problem, row->kind == PASS_FORWARD_AND_BACKWARD, ++calls, *last_of(problem->o)};
    return linattn_on_cpu.launch(state, row, err) ? -1 : spoil(&call, err);
}

/* Each is a name, and an expression in `call` and `p`, its problem. */
#define FAULTS(X)                                                                                            \
    X(nothing, 0)                                                                                            \
    X(wrong_value, *last_of(p->o) += 1)                                                                      \
    X(nan_value, *last_of(p->o) = NAN)                                                                       \
    X(infinite_value, *last_of(p->o) = INFINITY)                                                             \
    X(nan_in_fifth_head, first_of(p->o)[4 * p->shape.dim] = NAN)                                             \
    X(unwritten_value, *last_of(p->o) = call->old_last_output)                                               \
    X(stale_value, *last_of(p->o) = call->number > 1 ? call->old_last_output : *last_of(p->o))               \
    X(wrong_after_first_call, *last_of(p->o) += (float)(call->number > 1))                                   \
    X(nan_while_timed, *last_of(p->o) += call->number > 3 ? NAN : 0)                                         \
    X(overrun, last_of(p->o)[1] = 0)                                                                         \
    X(underrun, first_of(p->v)[-1] = 0)                                                                      \
    X(overread, *last_of(p->o) += 0 * last_of(p->q)[1])                                                      \
    X(wrong_dq, *last_of(p->dq) += (float)call->backward)                                                    \
    X(wrong_dk, *last_of(p->dk) += (float)call->backward)                                                    \
    X(wrong_dv, *last_of(p->dv) += (float)call->backward)                                                    \
    X(wrong_dg, *last_of(p->dg) += (float)call->backward)                                                    \
    X(wrong_dbeta_if_gated, *last_of(p->dbeta) += (float)(p->g != NULL))                                     \
    X(wrong_dbeta, *last_of(p->dbeta) += (float)call->backward)

#define DEFINE_LAUNCH(name, effect)                                                                          \
    static int name(const struct call *call, struct error *err) {                                            \
        const struct problem *p = call->problem;                                                             \
        (void)p, (void)err, (void)(effect);                                                                  \
        return 0;                                                                                            \
    }                                                                                                        \
    static int launch_##name(void *state, const struct row *row, struct error *err) {                        \
        return launch_with(name, state, row, err);                                                           \
    }
FAULTS(DEFINE_LAUNCH)

static int failing_backward(const struct call *call, struct error *err) {
    return call->backward ? fail_system(err, "the \"device\" was lost") : 0;
}

static int launch_failing_backward(void *state, const struct row *row, struct error *err) {
    return launch_with(failing_backward, state, row, err);
}

#define TABLE_ENTRY(name, effect) {#name, launch_##name},
static const struct {
    const char *name;
    int (*launch)(void *state, const struct row *row, struct error *err);
} launches[] = {FAULTS(TABLE_ENTRY) TABLE_ENTRY(failing_backward, 0)};

/* Finite, so that only verifying again can find it. */
static int launch_copy_wrong_while_timed(void *state, const struct row *row, struct error *err) {
    static size_t calls;
    int result = bandwidth_on_cpu.launch(state, row, err);
    *last_of(((struct bandwidth *)state)->copy) += (float)(++calls > 3);
    return result;
}

int main(int argc, char **argv) {
    struct benchmark wrong[COUNT_OF(launches)], wrong_copy = bandwidth_on_cpu;
    const struct benchmark *table[COUNT_OF(launches) + 1] = {[COUNT_OF(launches)] = &wrong_copy};
    wrong_copy.name = "copy_wrong_while_timed";
    wrong_copy.launch = launch_copy_wrong_while_timed;
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        wrong[i] = linattn_on_cpu;
        wrong[i].name = launches[i].name;
        wrong[i].launch = launches[i].launch;
        table[i] = &wrong[i];
    }
    const struct benchmark_program program = {"wrong-kernels", &cpu_backend, table, COUNT_OF(table)};
    return benchmark_main(&program, argc, argv);
}
