/* The vendors' real partition.cu, over stand-ins for their drivers: green contexts with 32 lanes, and CU
 * masks with 64. A new stream's units go into the trace, and so does the green context of a stream or an
 * event. $EMULATOR_REFUSE names a call that fails the second time; with $EMULATOR_REFUSE_ON, only in the
 * process that sees those devices. */
#include "device/gpu/vendor.cuh"

static bool refusing(const char *what) {
    const char *refused = getenv("EMULATOR_REFUSE");
    const char *only = getenv("EMULATOR_REFUSE_ON"), *visible = getenv("CUDA_VISIBLE_DEVICES");
    return refused && strcmp(refused, what) == 0 && (!only || (visible && strcmp(only, visible) == 0));
}

/* By then one part is open, and has to be closed. */
static bool refusing_second(const char *call) {
    static int calls;
    return refusing(call) && ++calls == 2;
}

static unsigned device_units() {
    gpu_properties properties;
    emulatedGetDeviceProperties(&properties, 0);
    return (unsigned)properties.multiProcessorCount;
}

/* With "launch" refused, the stream is made, but the next kernel does not start. */
static void announce(void *stream, unsigned first, unsigned count) {
    EMULATED_TRACE("part %p %u %u\n", stream, first, count);
    if (refusing_second("launch"))
        emulated_last_error = emulatedErrorLaunch;
}

#if EMULATED_LANES == 32
#include <cudaTypedefs.h>

static CUresult cuGetErrorName(CUresult, const char **name) {
    *name = "CUDA_ERROR_INVALID_VALUE";
    return CUDA_SUCCESS;
}

static CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
}

static CUresult cuDeviceGetDevResource(CUdevice, CUdevResource *resource, CUdevResourceType type) {
    *resource = {type, 0, {device_units()}};
    return CUDA_SUCCESS;
}

/* As on compute capability 9.0, a group is a multiple of 8. */
static CUresult cuDevSmResourceSplitByCount(CUdevResource *group, unsigned *groups,
                                            const CUdevResource *whole, CUdevResource *rest, unsigned,
                                            unsigned least) {
    const unsigned count = (least + 7) / 8 * 8, total = whole->sm.smCount;
    if (whole->type != CU_DEV_RESOURCE_TYPE_SM || *groups != 1 || least > total)
        return CUDA_ERROR_INVALID_VALUE;
    *groups = count <= total;
    if (count <= total)
        *group = {CU_DEV_RESOURCE_TYPE_SM, 0, {count}};
    if (count < total)
        *rest = {CU_DEV_RESOURCE_TYPE_SM, count, {total - count}};
    return CUDA_SUCCESS;
}

static CUresult cuDevResourceGenerateDesc(CUdevResourceDesc *description, CUdevResource *resources,
                                          unsigned count) {
    *description = resources;
    return count == 1 && resources->type == CU_DEV_RESOURCE_TYPE_SM ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult cuGreenCtxCreate(CUgreenCtx *context, CUdevResourceDesc description, CUdevice,
                                 unsigned flags) {
    if (flags != CU_GREEN_CTX_DEFAULT_STREAM || refusing_second(__func__))
        return CUDA_ERROR_INVALID_VALUE;
    *context = new CUdevResource(*description);
    return CUDA_SUCCESS;
}

static CUresult cuGreenCtxStreamCreate(CUstream *stream, CUgreenCtx context, unsigned flags, int) {
    if (flags != CU_STREAM_NON_BLOCKING || refusing_second(__func__) ||
        emulatedStreamCreateWithFlags(stream, 0))
        return CUDA_ERROR_INVALID_VALUE;
    EMULATED_TRACE("context %p %p\n", *stream, (void *)context);
    announce(*stream, context->first, context->sm.smCount);
    return CUDA_SUCCESS;
}

static CUcontext pushed; /* null while the primary context is current */

static CUresult cuCtxFromGreenCtx(CUcontext *context, CUgreenCtx green) {
    *context = green;
    return CUDA_SUCCESS;
}

static CUresult cuCtxPushCurrent(CUcontext context) {
    if (pushed)
        abort();
    pushed = context;
    return CUDA_SUCCESS;
}

static CUresult cuCtxPopCurrent(CUcontext *context) {
    *context = pushed;
    pushed = nullptr;
    return CUDA_SUCCESS;
}

static CUresult cuEventCreate(CUevent *event, unsigned flags) {
    if (flags != CU_EVENT_DISABLE_TIMING || refusing_second(__func__) ||
        emulatedEventCreateWithFlags(event, emulatedEventDisableTiming))
        return CUDA_ERROR_INVALID_VALUE;
    EMULATED_TRACE("context %p %p\n", *event, pushed);
    return CUDA_SUCCESS;
}

static CUresult cuGreenCtxDestroy(CUgreenCtx context) {
    if (pushed)
        abort();
    delete context;
    return CUDA_SUCCESS;
}

enum { emulatedEnableDefault };

/* With "old-driver" refused, it is that of CUDA 12.4. A name that it lacks is no error, and gives null. */
static emulatedError_t emulatedGetDriverEntryPointByVersion(const char *name, void **address, unsigned, int,
                                                            void *) {
    *address = nullptr;
#define OFFER(function) (void)(strcmp(name, #function) == 0 && (*address = (void *)(function)))
    OFFER(cuGetErrorName);
    OFFER(cuDeviceGet);
    OFFER(cuDeviceGetDevResource);
    OFFER(cuDevSmResourceSplitByCount);
    OFFER(cuDevResourceGenerateDesc);
    OFFER(cuGreenCtxCreate);
    OFFER(cuGreenCtxDestroy);
    OFFER(cuCtxFromGreenCtx);
    OFFER(cuCtxPushCurrent);
    OFFER(cuCtxPopCurrent);
    OFFER(cuEventCreate);
    if (!refusing("old-driver"))
        OFFER(cuGreenCtxStreamCreate);
    return emulatedSuccess;
}

#include "device/gpu/cuda/partition.cu"
#else

struct masked_stream {
    double milliseconds; /* where the collectives' stand-ins keep a stream's time */
    uint32_t mask[32];
};

/* As in HIP, a call that fails leaves its error for the next to ask. */
static emulatedError_t emulatedExtStreamCreateWithCUMask(void **stream, uint32_t words,
                                                         const uint32_t *mask) {
    if (32 * words < device_units() || refusing_second("ExtStreamCreateWithCUMask") ||
        emulatedMalloc(stream, sizeof(masked_stream)))
        return emulated_last_error = emulatedErrorMemory;
    *(masked_stream *)*stream = {};
    memcpy(((masked_stream *)*stream)->mask, mask, words * sizeof *mask);
    unsigned first = 0, count = 0;
    for (unsigned unit = 32 * words; unit-- > 0;)
        if (mask[unit / 32] >> unit % 32 & 1)
            first = unit, count++;
    announce(*stream, first, count);
    return emulatedSuccess;
}

/* With "mask" refused it ignores the mask, and with "unit-0" the process may not use that one. */
static emulatedError_t emulatedExtStreamGetCUMask(void *stream, uint32_t words, uint32_t *mask) {
    memcpy(mask, ((masked_stream *)stream)->mask, words * sizeof *mask);
    if (refusing("mask"))
        memset(mask, 0xff, words * sizeof *mask);
    if (refusing("unit-0"))
        mask[0] &= ~1u;
    return emulatedSuccess;
}

#include "device/gpu/hip/partition.cu"
#endif
