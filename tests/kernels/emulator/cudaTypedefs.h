/* Stands in for the CUDA toolkit's header of this name: as much of the driver's API as green contexts need.
 */
#ifndef KERNLAP_TESTS_EMULATOR_CUDA_TYPEDEFS_H
#define KERNLAP_TESTS_EMULATOR_CUDA_TYPEDEFS_H

#define CUDA_VERSION 12050

enum CUresult { CUDA_SUCCESS, CUDA_ERROR_INVALID_VALUE };
enum CUdevResourceType { CU_DEV_RESOURCE_TYPE_INVALID, CU_DEV_RESOURCE_TYPE_SM };
enum { CU_GREEN_CTX_DEFAULT_STREAM = 1, CU_STREAM_NON_BLOCKING = 1, CU_EVENT_DISABLE_TIMING = 2 };

struct CUdevResource {
    CUdevResourceType type;
    unsigned first; /* the driver keeps this to itself */
    struct {
        unsigned smCount;
    } sm;
};

typedef int CUdevice;
typedef void *CUstream, *CUevent, *CUcontext;
typedef CUdevResource *CUdevResourceDesc, *CUgreenCtx;

typedef CUresult (*PFN_cuGetErrorName_v6000)(CUresult, const char **);
typedef CUresult (*PFN_cuDeviceGet_v2000)(CUdevice *, int);
typedef CUresult (*PFN_cuDeviceGetDevResource_v12040)(CUdevice, CUdevResource *, CUdevResourceType);
typedef CUresult (*PFN_cuDevSmResourceSplitByCount_v12040)(CUdevResource *, unsigned *, const CUdevResource *,
                                                           CUdevResource *, unsigned, unsigned);
typedef CUresult (*PFN_cuDevResourceGenerateDesc_v12040)(CUdevResourceDesc *, CUdevResource *, unsigned);
typedef CUresult (*PFN_cuGreenCtxCreate_v12040)(CUgreenCtx *, CUdevResourceDesc, CUdevice, unsigned);
typedef CUresult (*PFN_cuGreenCtxStreamCreate_v12050)(CUstream *, CUgreenCtx, unsigned, int);
typedef CUresult (*PFN_cuGreenCtxDestroy_v12040)(CUgreenCtx);
typedef CUresult (*PFN_cuCtxFromGreenCtx_v12040)(CUcontext *, CUgreenCtx);
typedef CUresult (*PFN_cuCtxPushCurrent_v4000)(CUcontext);
typedef CUresult (*PFN_cuCtxPopCurrent_v4000)(CUcontext *);
typedef CUresult (*PFN_cuEventCreate_v2000)(CUevent *, unsigned);

#endif
