/* The benchmarks that run on a GPU. This is kernlap-cuda or kernlap-hip, by the kernels that it is linked
 * with. */
#include "bandwidth/gpu/transfers.h"
#include "device/gpu/gpu.h"
#include "gemm/gpu/engine.h"
#include "harness/command.h"
#include "latency/gpu/latency.h"
#include "linattn/gpu/launch.h"
#include "ragged/gpu/launch.h"
#include "roofline/gpu/roofline.h"

static const struct benchmark *const benchmarks[] = {
    &linattn_on_gpu, &roofline_on_gpu,  &gemm_on_gpu,        &blas_on_gpu,
    &latency_on_gpu, &bandwidth_on_gpu, &ragged_sort_on_gpu,
};

int main(int argc, char **argv) {
    char name[64];
    snprintf(name, sizeof name, "kernlap-%s", gpu_runtime_name());
    const struct benchmark_program program = {name, &gpu_backend, benchmarks, COUNT_OF(benchmarks)};
    return benchmark_main(&program, argc, argv);
}
