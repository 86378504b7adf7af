/* This is kernlap-collectives-cuda or kernlap-collectives-hip, by what it is linked with. */
#include "collectives/gpu/backend.h"
#include "collectives/program.h"
#include "device/gpu/runtime.h"

int main(int argc, char **argv) {
    char name[64];
    snprintf(name, sizeof name, "kernlap-collectives-%s", gpu_runtime_name());
    return collectives_main(name, &gpu_team, argc, argv);
}
