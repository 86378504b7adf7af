/* NCCL, or RCCL, which has the same names. Collectives have a stream of their own, tied to the computation's
 * by an event at each end. */
#include <stdio.h>
#include <string.h>

#include "collectives/gpu/calls.h"
#include "device/gpu/launch.cuh"

#ifdef __NVCC__
#include <nccl.h>
#define LIBRARY_NAME "NCCL"
#else
#include <rccl/rccl.h>
#define LIBRARY_NAME "RCCL"
#endif

#define NCCL_CALL(err, name, ...) check(name(__VA_ARGS__), #name, err)

static_assert(sizeof(nccl_id) == sizeof(ncclUniqueId), "the id is copied whole");

static ncclComm_t communicator;
static gpu_stream *computation, *communication;
static gpu_event *computed, *communicated;
static gpu_event **next_start, **next_end;

static int check(ncclResult_t status, const char *call, struct error *err) {
    if (status == ncclSuccess)
        return 0;
    return fail_system(err, "%s: %s; NCCL_DEBUG=WARN says more", call, ncclGetErrorString(status));
}

int nccl_count_devices(int *count, struct error *err) {
    *count = 0; /* a failed call may leave it unwritten */
    return GPU_CALL(err, GetDeviceCount, count);
}

const char *nccl_name(void) {
    static char name[32];
    int version;
    if (ncclGetVersion(&version) != ncclSuccess)
        return LIBRARY_NAME;
    snprintf(name, sizeof name, LIBRARY_NAME " %d", version);
    return name;
}

int nccl_make_id(nccl_id *id, struct error *err) {
    ncclUniqueId made;
    if (NCCL_CALL(err, ncclGetUniqueId, &made))
        return -1;
    memcpy(id, &made, sizeof made);
    return 0;
}

int nccl_connect(const nccl_id *id, int rank, int ranks, gpu_stream *compute, struct error *err) {
    ncclUniqueId given;
    memcpy(&given, id, sizeof given);
    computation = compute;
    if (gpu_stream_create(&communication, err) || gpu_signal_create(&computed, err) ||
        gpu_signal_create(&communicated, err))
        return -1;
    return NCCL_CALL(err, ncclCommInitRank, &communicator, ranks, given, rank);
}

int nccl_disconnect(struct error *err) {
    if (NCCL_CALL(err, ncclCommDestroy, communicator) || gpu_event_destroy(computed, err) ||
        gpu_event_destroy(communicated, err))
        return -1;
    return gpu_stop(communication, err);
}

void nccl_record_next(gpu_event **start, gpu_event **end) {
    next_start = start;
    next_end = end;
}

static int record_once(gpu_event **&wanted, struct error *err) {
    gpu_event **const event = wanted;
    wanted = NULL;
    return event && (gpu_event_create(event, err) || gpu_event_record(communication, *event, err)) ? -1 : 0;
}

static int begin(struct error *err) {
    return gpu_follow(communication, computation, computed, err) ? -1 : record_once(next_start, err);
}

int nccl_start_all_reduce(float *sum, const float *part, size_t count, struct error *err) {
    if (begin(err) || NCCL_CALL(err, ncclAllReduce, part, sum, count, ncclFloat, ncclSum, communicator,
                                (GPU(Stream_t))communication))
        return -1;
    return record_once(next_end, err);
}

int nccl_start_all_gather(float *whole, const float *part, size_t count, struct error *err) {
    if (begin(err) || NCCL_CALL(err, ncclAllGather, part, whole, count, ncclFloat, communicator,
                                (GPU(Stream_t))communication))
        return -1;
    return record_once(next_end, err);
}

int nccl_join(struct error *err) {
    return gpu_follow(computation, communication, communicated, err);
}
