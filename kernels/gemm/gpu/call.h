/* The two ways to multiply on a GPU. cuda/ and hip/ each have a library, and own_kernels.cu has the rest. */
#ifndef KERNLAP_GEMM_GPU_CALL_H
#define KERNLAP_GEMM_GPU_CALL_H

#include "device/gpu/runtime.h"
#include "gemm/product.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A library that is ready for one product. */
struct gemm_library;

/* Sets `*lack` to a reason if the library cannot make this product on this device. Close any `*library` that
 * it sets, whether or not it succeeds. */
int gemm_library_open(struct gemm_library **library, const struct product *product, struct gpu_stream *stream,
                      const char **lack, struct error *err);
int gemm_library_multiply(struct gemm_library *library, const struct product *product,
                          const struct operands *operands, struct error *err);
void gemm_library_close(struct gemm_library *library);

/* These take a FUNCTION_BEST product that is INT4, or that uses no tensor cores. */
const char *gemm_own_lack(const struct product *product, const struct gpu_facts *facts);
int gemm_own_multiply(const struct product *product, const struct operands *operands,
                      struct gpu_stream *stream, struct error *err);

#ifdef __cplusplus
}
#endif

#endif
