/* The benchmarks that run on the host's processors. */
#include "device/cpu.h"
#include "harness/command.h"
#include "linattn/cpu/launch.h"

static const struct benchmark *const benchmarks[] = {
    &linattn_on_cpu,
};

int main(int argc, char **argv) {
    const struct benchmark_program program = {"kernlap-cpu", &cpu_backend, benchmarks, COUNT_OF(benchmarks)};
    return benchmark_main(&program, argc, argv);
}
