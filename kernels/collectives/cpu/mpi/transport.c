#include "collectives/cpu/mpi/transport.h"

#include <errno.h>
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>

#include "base/clock.h"
#include "collectives/cpu/mpi/ranks.h"

enum task { ALL_REDUCE, ALL_GATHER, STOP };

static struct {
    pthread_t thread;
    sem_t started, finished;
    enum task task;
    float *to;
    const float *from;
    int count, status;
    struct stamp *start, *end; /* NULL unless this collective is stamped */
} courier;

static void take(sem_t *semaphore) {
    while (sem_wait(semaphore) && errno == EINTR) {
    }
}

static void stamp_once(struct stamp **wanted) {
    if (*wanted)
        (*wanted)->seconds = clock_seconds();
    *wanted = NULL;
}

static void *carry(void *unused) {
    for (take(&courier.started); courier.task != STOP; take(&courier.started)) {
        stamp_once(&courier.start);
        if (courier.task == ALL_REDUCE)
            courier.status =
                MPI_Allreduce(courier.from, courier.to, courier.count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
        else
            courier.status = MPI_Allgather(courier.from, courier.count, MPI_FLOAT, courier.to, courier.count,
                                           MPI_FLOAT, MPI_COMM_WORLD);
        stamp_once(&courier.end);
        sem_post(&courier.finished);
    }
    return unused;
}

static int start(enum task task, float *to, const float *from, size_t count, struct error *err) {
    if (count > INT_MAX)
        return fail_input(err, "%zu elements are more than one MPI call takes", count);
    courier.task = task;
    courier.to = to;
    courier.from = from;
    courier.count = (int)count;
    sem_post(&courier.started);
    return 0;
}

static int start_all_reduce(float *sum, const float *part, size_t count, struct error *err) {
    return start(ALL_REDUCE, sum, part, count, err);
}

static int start_all_gather(float *whole, const float *part, size_t count, struct error *err) {
    return start(ALL_GATHER, whole, part, count, err);
}

static int join(struct error *err) {
    take(&courier.finished);
    return mpi_check(courier.status, courier.task == ALL_REDUCE ? "MPI_Allreduce" : "MPI_Allgather", err);
}

static void stamp_next(struct stamp *at_start, struct stamp *at_end) {
    courier.start = at_start;
    courier.end = at_end;
}

static int pin(const int *cpus, size_t count, struct error *err) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (size_t i = 0; i < count; i++)
        CPU_SET(cpus[i], &set);
    int cause = pthread_setaffinity_np(courier.thread, sizeof set, &set);
    return cause ? fail_system(err, "cannot pin the thread for collectives: %s", strerror(cause)) : 0;
}

static int connect_ranks(const struct team *team, struct error *err) {
    (void)team;
    sem_init(&courier.started, 0, 0);
    sem_init(&courier.finished, 0, 0);
    int cause = pthread_create(&courier.thread, NULL, carry, NULL);
    return cause ? fail_system(err, "cannot start the thread for collectives: %s", strerror(cause)) : 0;
}

static int disconnect_ranks(struct error *err) {
    if (start(STOP, NULL, NULL, 0, err))
        return -1;
    int cause = pthread_join(courier.thread, NULL);
    return cause ? fail_system(err, "cannot stop the thread for collectives: %s", strerror(cause)) : 0;
}

static const char *name(void) {
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    return version;
}

const struct transport mpi_transport = {
    .name = name,
    .connect = connect_ranks,
    .disconnect = disconnect_ranks,
    .start_all_reduce = start_all_reduce,
    .start_all_gather = start_all_gather,
    .join = join,
    .stamp_next = stamp_next,
    .pin = pin,
};
