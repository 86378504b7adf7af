/* Green contexts. They belong to the driver's API, whose functions are found through the runtime: a program
 * that is linked with -lcuda does not even start where there is no driver. Even with two of them, CUDA does
 * not promise that their kernels run at once. */
#include <cudaTypedefs.h>

#include "device/gpu/launch.cuh"
#include "device/gpu/partition.h"

const char *gpu_partition_mechanism(void) {
    return "green context";
}

#if CUDA_VERSION >= 12050

namespace {

constexpr unsigned DRIVER_ABI = 12050; /* the first with cuGreenCtxStreamCreate */

struct {
    PFN_cuGetErrorName_v6000 cuGetErrorName;
    PFN_cuDeviceGet_v2000 cuDeviceGet;
    PFN_cuDeviceGetDevResource_v12040 cuDeviceGetDevResource;
    PFN_cuDevSmResourceSplitByCount_v12040 cuDevSmResourceSplitByCount;
    PFN_cuDevResourceGenerateDesc_v12040 cuDevResourceGenerateDesc;
    PFN_cuGreenCtxCreate_v12040 cuGreenCtxCreate;
    PFN_cuGreenCtxStreamCreate_v12050 cuGreenCtxStreamCreate;
    PFN_cuGreenCtxDestroy_v12040 cuGreenCtxDestroy;
    PFN_cuCtxFromGreenCtx_v12040 cuCtxFromGreenCtx;
    PFN_cuCtxPushCurrent_v4000 cuCtxPushCurrent;
    PFN_cuCtxPopCurrent_v4000 cuCtxPopCurrent;
    PFN_cuEventCreate_v2000 cuEventCreate;
} driver;

#define FIND(err, name) find(driver.name, #name, err)
#define DRIVER_CALL(err, name, ...) check(driver.name(__VA_ARGS__), #name, err)

template <class Function> int find(Function &function, const char *name, struct error *err) {
    void *address = nullptr;
    if (GPU_CALL(err, GetDriverEntryPointByVersion, name, &address, DRIVER_ABI, GPU(EnableDefault), nullptr))
        return -1;
    function = (Function)address;
    return address ? 0 : fail_system(err, "the driver has no %s, which needs CUDA 12.5", name);
}

int find_functions(struct error *err) {
    return FIND(err, cuGetErrorName) || FIND(err, cuDeviceGet) || FIND(err, cuDeviceGetDevResource) ||
           FIND(err, cuDevSmResourceSplitByCount) || FIND(err, cuDevResourceGenerateDesc) ||
           FIND(err, cuGreenCtxCreate) || FIND(err, cuGreenCtxStreamCreate) || FIND(err, cuGreenCtxDestroy) ||
           FIND(err, cuCtxFromGreenCtx) || FIND(err, cuCtxPushCurrent) || FIND(err, cuCtxPopCurrent) ||
           FIND(err, cuEventCreate);
}

int check(CUresult status, const char *call, struct error *err) {
    if (status == CUDA_SUCCESS)
        return 0;
    const char *name = nullptr;
    driver.cuGetErrorName(status, &name);
    return fail_system(err, "%s: %s", call, name ? name : "an unknown error");
}

/* cuEventRecord needs an event and a stream of one context, and an event is of the context that is current
 * when it is made. */
int make_signal(gpu_part *part, struct error *err) {
    CUcontext context;
    CUevent event;
    if (DRIVER_CALL(err, cuCtxFromGreenCtx, &context, (CUgreenCtx)part->context) ||
        DRIVER_CALL(err, cuCtxPushCurrent, context))
        return -1;
    const int result = DRIVER_CALL(err, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    if (result == 0)
        part->signal = (gpu_event *)event;
    return DRIVER_CALL(err, cuCtxPopCurrent, &context) ? -1 : result;
}

int open_part(gpu_part *part, CUdevResource *resource, CUdevice device, struct error *err) {
    CUdevResourceDesc description;
    CUgreenCtx context;
    CUstream stream;
    if (DRIVER_CALL(err, cuDevResourceGenerateDesc, &description, resource, 1) ||
        DRIVER_CALL(err, cuGreenCtxCreate, &context, description, device, CU_GREEN_CTX_DEFAULT_STREAM))
        return -1;
    part->context = context;
    if (DRIVER_CALL(err, cuGreenCtxStreamCreate, &stream, context, CU_STREAM_NON_BLOCKING, 0))
        return -1;
    part->stream = (gpu_stream *)stream;
    part->multiprocessors = (int)resource->sm.smCount;
    return make_signal(part, err);
}

} // namespace

int gpu_partition(gpu_part parts[2], int wanted, const gpu_facts *, struct error *err) {
    CUdevice device;
    CUdevResource whole = {}, group = {}, rest = {};
    unsigned groups = 1;
    if (find_functions(err) || DRIVER_CALL(err, cuDeviceGet, &device, 0) ||
        DRIVER_CALL(err, cuDeviceGetDevResource, device, &whole, CU_DEV_RESOURCE_TYPE_SM) ||
        DRIVER_CALL(err, cuDevSmResourceSplitByCount, &group, &groups, &whole, &rest, 0, (unsigned)wanted))
        return -1;
    if (groups != 1 || rest.type != CU_DEV_RESOURCE_TYPE_SM || rest.sm.smCount == 0)
        return fail_system(err, "%d multiprocessors, rounded up, leave none of the %u", wanted,
                           whole.sm.smCount);
    return open_part(&parts[0], &group, device, err) || open_part(&parts[1], &rest, device, err) ? -1 : 0;
}

/* The stream and the event go first: their context does not destroy them, and afterwards nothing can. */
int gpu_part_close(gpu_part *part, struct error *err) {
    const gpu_part closed = *part;
    *part = {};
    int result = closed.stream ? gpu_stop(closed.stream, err) : 0;
    if (closed.signal && gpu_event_destroy(closed.signal, err))
        result = -1;
    return closed.context && DRIVER_CALL(err, cuGreenCtxDestroy, (CUgreenCtx)closed.context) ? -1 : result;
}

#else

int gpu_partition(gpu_part[2], int, const gpu_facts *, struct error *err) {
    return fail_system(err, "this program was built with a CUDA older than 12.5");
}

int gpu_part_close(gpu_part *, struct error *) {
    return 0;
}

#endif
