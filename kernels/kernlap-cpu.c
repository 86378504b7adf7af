/* The benchmarks that run on the host's processors. */
#include "bandwidth/cpu/copy.h"
#include "device/cpu.h"
#include "gemm/cpu/openblas.h"
#include "harness/command.h"
#include "latency/cpu/dispatch.h"
#include "linattn/cpu/launch.h"
#include "ragged/cpu/launch.h"

static const struct benchmark *const benchmarks[] = {
    &linattn_on_cpu, &gemm_on_cpu, &blas_on_cpu, &latency_on_cpu, &bandwidth_on_cpu, &ragged_sort_on_cpu,
};

int main(int argc, char **argv) {
    const struct benchmark_program program = {"kernlap-cpu", &cpu_backend, benchmarks, COUNT_OF(benchmarks)};
    return benchmark_main(&program, argc, argv);
}
