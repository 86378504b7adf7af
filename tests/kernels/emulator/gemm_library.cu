/* The emulated GPU's library is the hipBLAS layer that ships, over the mock in tests/kernels/mock-hipblas.c.
 */
#include "gemm/gpu/hip/library.cu"
