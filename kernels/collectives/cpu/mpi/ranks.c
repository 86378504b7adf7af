#include "collectives/cpu/mpi/ranks.h"

#include <errno.h>
#include <limits.h>
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/host.h"

#define STARTED_BY_US "KERNLAP_UNDER_MPIRUN"

/* Set only where the user has not. */
static const struct pair defaults[] = {
    {"OMPI_MCA_pml", "ob1"},
    {"OMPI_MCA_btl", "self,vader"},        /* shared memory, and no network */
    {"OMPI_MCA_oob_tcp_if_include", "lo"}, /* mpirun's own messages */
    {"OMPI_MCA_plm", "isolated"},          /* or else it wants an ssh client */
    {"OMPI_MCA_mpi_yield_when_idle", "1"},
    {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"}, /* most containers forbid the others */
    {"OMPI_MCA_hwloc_base_binding_policy", "none"},       /* take_own_cpus binds instead */
    {"HWLOC_COMPONENTS", "-gl"},                          /* it would try to connect to X displays */
    {"HWLOC_PLUGINS_PATH", ""},                           /* they load GPU drivers, which is slow */
    {"OMPI_MCA_odls_base_sigkill_timeout", "0"}, /* after a failure, the other ranks have nothing to save */
    {"OPENBLAS_NUM_THREADS", "1"},
};

int mpi_check(int status, const char *call, struct error *err) {
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length;
    if (status == MPI_SUCCESS)
        return 0;
    MPI_Error_string(status, cause, &length);
    return fail_system(err, "%s: %s", call, cause);
}

static int run_under_mpirun(struct arena *arena, int ranks, char **argv, struct error *err) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return fail_system(err, "cannot find this program's own file: %s", strerror(errno));
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        setenv(defaults[i].key, defaults[i].value, 0);
    const char *start[] = {"mpirun",
                           "--quiet",
                           "--oversubscribe",
                           "--allow-run-as-root",
                           "--stdin",
                           "none",
                           "-np",
                           arena_printf(arena, "%d", ranks),
                           self};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        LIST_PUSH(arena, &words, start[i]);
    do
        LIST_PUSH(arena, &words, *++argv);
    while (*argv);
    execvp(words.items[0], (char *const *)words.items);
    return fail_system(err, "cannot run mpirun, which comes with Open MPI: %s", strerror(errno));
}

/* An equal share of the CPUs is the rank's device. Unbound, two ranks may compute on one CPU while their
 * waiting threads fill another. */
static int take_own_cpus(const struct team *team, struct error *err) {
    cpu_set_t usable, own;
    if (sched_getaffinity(0, sizeof usable, &usable) || CPU_COUNT(&usable) < team->size)
        return 0;
    int share = CPU_COUNT(&usable) / team->size;
    CPU_ZERO(&own);
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &usable) && seen++ / share == team->rank)
            CPU_SET(cpu, &own);
    if (sched_setaffinity(0, sizeof own, &own))
        return fail_system(err, "cannot bind rank %d to its CPUs: %s", team->rank, strerror(errno));
    return 0;
}

int mpi_assemble(struct team *team, struct arena *arena, int wanted, char **argv, struct error *err) {
    bool one_cpu = host_usable_cpus() < 2;
    int granted;
    if (!getenv("OMPI_COMM_WORLD_SIZE")) {
        /* Another MPI's mpirun does not set that, and its ranks would each start more. */
        if (getenv(STARTED_BY_US))
            return fail_system(err, "the mpirun on PATH is not Open MPI's");
        setenv(STARTED_BY_US, "1", 1);
        return run_under_mpirun(arena, wanted ? wanted : one_cpu ? 1 : 2, argv, err);
    }
    if (mpi_check(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted), "MPI_Init_thread", err) ||
        mpi_check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler",
                  err) ||
        mpi_check(MPI_Comm_rank(MPI_COMM_WORLD, &team->rank), "MPI_Comm_rank", err) ||
        mpi_check(MPI_Comm_size(MPI_COMM_WORLD, &team->size), "MPI_Comm_size", err))
        return -1;
    if (granted < MPI_THREAD_SERIALIZED)
        return fail_system(err, "this MPI cannot be called from a second thread");
    if (wanted && team->size != wanted)
        return fail_input(err, "--ranks is %d, but mpirun started %d", wanted, team->size);
    if (team->size > MOST_RANKS)
        return fail_input(err, "mpirun started %d ranks, but the limit is %d", team->size, MOST_RANKS);
    if (one_cpu && !wanted)
        team->why_alone = "this process may use only one CPU";
    /* A user's own mpirun binds as it was told to. */
    return getenv(STARTED_BY_US) ? take_own_cpus(team, err) : 0;
}

int mpi_disband(struct error *err) {
    return mpi_check(MPI_Finalize(), "MPI_Finalize", err);
}

int mpi_share(void *all, const void *mine, size_t bytes, struct error *err) {
    return mpi_check(MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD),
                     "MPI_Allgather", err);
}
