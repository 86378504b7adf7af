/* Stands in for RCCL and hipBLAS, between the processes of one parent. In the pretended time, a product takes
 * 1 ms on rank 0, 2 ms on rank 1 and so on, and a collective takes 5 ms.
 *
 * $STAND_IN_FAULT makes rank 1 go wrong: sum, late-sum, timed-sum, traced-sum, order, product, unwritten,
 * error or killed. */
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hipblas/hipblas.h"
#include "rccl/rccl.h"

enum { MOST_RANKS = 8, MOST_FLOATS = 1 << 16, COLLECTIVE_MILLISECONDS = 5 };

static struct wire {
    atomic_int arrivals;
    ncclUniqueId id;
    float parts[MOST_RANKS][MOST_FLOATS];
} * wire;

static struct ncclComm { int rank, ranks, collectives; } self;

__attribute__((constructor)) static void lay_wire(void) {
    wire = mmap(NULL, sizeof *wire, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (wire == MAP_FAILED)
        abort();
}

static bool has_fault(const char *name) {
    const char *fault = getenv("STAND_IN_FAULT");
    return self.rank == 1 && fault && strcmp(fault, name) == 0;
}

static bool last_row_is_written(void) {
    const char *path = getenv("KERNLAP_RESULTS");
    FILE *results = path ? fopen(path, "r") : NULL;
    char *line = NULL;
    bool found = false;
    for (size_t room = 0; results && !found && getline(&line, &room, results) > 0;)
        found = strstr(line, "-overlapped") != NULL;
    free(line);
    if (results)
        fclose(results);
    return found;
}

static void meet(void) {
    int complete = (atomic_fetch_add(&wire->arrivals, 1) / self.ranks + 1) * self.ranks;
    while (atomic_load(&wire->arrivals) < complete)
        sched_yield();
}

const char *ncclGetErrorString(ncclResult_t result) {
    return result == ncclInvalidUsage ? "invalid usage" : "the link is down";
}

ncclResult_t ncclGetVersion(int *version) {
    *version = 0;
    return ncclSuccess;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
    memset(id, 'x', sizeof *id);
    snprintf(id->internal, sizeof id->internal, "%d", getpid());
    wire->id = *id;
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (ranks > MOST_RANKS || !visible || !*id.internal || memcmp(&id, &wire->id, sizeof id) != 0)
        return ncclInvalidUsage;
    fprintf(stderr, "stand-in: rank %d sees %s\n", rank, visible);
    self = (struct ncclComm){.rank = rank, .ranks = ranks};
    *comm = &self;
    meet();
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
    return comm == &self ? ncclSuccess : ncclInvalidUsage;
}

static ncclResult_t publish(const void *send, size_t count, ncclComm_t comm, struct moment *stream) {
    if (comm != &self || count > MOST_FLOATS)
        return ncclInvalidUsage;
    if (has_fault("error"))
        return ncclSystemError;
    if (has_fault("killed"))
        raise(SIGKILL);
    meet(); /* everyone has read the last collective's parts */
    memcpy(wire->parts[self.rank], send, count * sizeof(float));
    meet();
    self.collectives++;
    stream->milliseconds += COLLECTIVE_MILLISECONDS;
    return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void *send, void *receive, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, hipStream_t stream) {
    ncclResult_t result =
        type == ncclFloat && op == ncclSum ? publish(send, count, comm, stream) : ncclInvalidUsage;
    float *sums = receive;
    if (result != ncclSuccess || has_fault("unwritten"))
        return result;
    bool timed = !isnan(sums[0]); /* a checked call's outputs are poisoned first */
    for (size_t i = 0; i < count; i++) {
        sums[i] = 0;
        for (int rank = 0; rank < self.ranks; rank++)
            sums[i] += wire->parts[rank][i];
    }
    if (has_fault("traced-sum") && last_row_is_written())
        sums[0] += 0.1f;
    if (has_fault("sum") || (timed ? has_fault("timed-sum") : has_fault("late-sum") && self.collectives > 2))
        sums[count - 1] += 0.1f;
    return ncclSuccess;
}

ncclResult_t ncclAllGather(const void *send, void *receive, size_t count, ncclDataType_t type,
                           ncclComm_t comm, hipStream_t stream) {
    ncclResult_t result = type == ncclFloat ? publish(send, count, comm, stream) : ncclInvalidUsage;
    for (int rank = 0; rank < self.ranks && result == ncclSuccess; rank++)
        memcpy((float *)receive + (size_t)rank * count, wire->parts[(rank + has_fault("order")) % self.ranks],
               count * sizeof(float));
    return result;
}

const char *hipblasStatusToString(hipblasStatus_t status) {
    return status == HIPBLAS_STATUS_SUCCESS ? "HIPBLAS_STATUS_SUCCESS" : "HIPBLAS_STATUS_INVALID_VALUE";
}

/* A handle holds its stream. */
hipblasStatus_t hipblasCreate(hipblasHandle_t *handle) {
    *handle = calloc(1, sizeof(struct moment *));
    return *handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_INVALID_VALUE;
}

hipblasStatus_t hipblasDestroy(hipblasHandle_t handle) {
    free(handle);
    return HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasSetStream(hipblasHandle_t handle, hipStream_t stream) {
    *(struct moment **)handle = stream;
    return HIPBLAS_STATUS_SUCCESS;
}

/* Column-major, as BLAS is. */
hipblasStatus_t hipblasSgemm(hipblasHandle_t handle, hipblasOperation_t a_operation,
                             hipblasOperation_t b_operation, int m, int n, int k, const float *alpha,
                             const float *a, int lda, const float *b, int ldb, const float *beta, float *c,
                             int ldc) {
    if (a_operation != HIPBLAS_OP_N || b_operation != HIPBLAS_OP_N || lda < m || ldb < k || ldc < m)
        return HIPBLAS_STATUS_INVALID_VALUE;
    for (int column = 0; column < n; column++)
        for (int row = 0; row < m; row++) {
            float sum = 0, *result = &c[column * ldc + row];
            for (int inner = 0; inner < k; inner++)
                sum += a[inner * lda + row] * b[column * ldb + inner];
            *result = *alpha * sum + (*beta == 0 ? 0 : *beta * *result);
        }
    if (has_fault("product"))
        c[m - 1] += 0.1f;
    (*(struct moment **)handle)->milliseconds += self.rank + 1;
    return HIPBLAS_STATUS_SUCCESS;
}
