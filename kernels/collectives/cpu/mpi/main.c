#include "collectives/cpu/mpi/backend.h"
#include "collectives/program.h"

int main(int argc, char **argv) {
    return collectives_main("kernlap-collectives-cpu", &cpu_team, argc, argv);
}
