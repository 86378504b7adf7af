#include "collectives/cpu/mpi/backend.h"

#include <cblas.h>

#include "base/clock.h"
#include "collectives/cpu/mpi/ranks.h"
#include "collectives/cpu/mpi/transport.h"
#include "device/cpu.h"
#include "ragged/cpu/launch.h"

enum { SQUARED_AT_ONCE = 16 }; /* at -O2, gcc vectorises only a loop whose length it knows */

static int open_device(struct device *device, struct arena *arena, struct error *err) {
    cpu_of(device)->threads = 1;
    openblas_set_num_threads(1);
    if (cpu_backend.open(device, arena, err))
        return -1;
    device->setup = arena_printf(arena, "OpenBLAS's %s kernels on 1 thread a rank", openblas_get_corename());
    return 0;
}

static void close_device(struct device *device) {
    cpu_backend.close(device);
}

static int stamp_now(struct device *device, struct stamp *stamp, struct error *err) {
    (void)device, (void)err;
    stamp->seconds = clock_seconds();
    return 0;
}

static int between(double *seconds, const struct stamp *first, const struct stamp *second,
                   struct error *err) {
    (void)err;
    *seconds = second->seconds - first->seconds;
    return 0;
}

static const char *matmul_name(void) {
    return "cblas_sgemm";
}

static int matmul(struct device *device, const struct matmul *call, struct error *err) {
    (void)device, (void)err;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, call->n, call->m, call->k, 1, call->a, call->k,
                call->b, call->m, 0, call->c, call->m);
    return 0;
}

static int square(struct device *device, float *restrict to, const float *restrict from, size_t count,
                  struct error *err) {
    (void)device, (void)err;
    for (; count >= SQUARED_AT_ONCE; count -= SQUARED_AT_ONCE, to += SQUARED_AT_ONCE, from += SQUARED_AT_ONCE)
        for (size_t i = 0; i < SQUARED_AT_ONCE; i++)
            to[i] = from[i] * from[i];
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] * from[i];
    return 0;
}

static const struct backend one_thread = {
    .size = sizeof(struct cpu_device), .open = open_device, .close = close_device};

static const struct device_clock host_clock = {.stamp = stamp_now, .between = between};

const struct team_backend cpu_team = {
    .assemble = mpi_assemble,
    .disband = mpi_disband,
    .share = mpi_share,
    .device = &one_thread,
    .transport = &mpi_transport,
    .clock = &host_clock,
    .matmul_name = matmul_name,
    .matmul = matmul,
    .square = square,
    .ragged_sort = &ragged_sort_on_cpu,
    .ragged_device = &cpu_backend,
    .small_sizes = true,
};
