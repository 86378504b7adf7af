/* What a rank asks of its GPU and of the vendor's libraries, as plain C. A process has one of each handle. */
#ifndef KERNLAP_COLLECTIVES_GPU_CALLS_H
#define KERNLAP_COLLECTIVES_GPU_CALLS_H

#include "device/gpu/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

int collectives_square(struct gpu_stream *stream, float *to, const float *from, size_t count,
                       struct error *err);

/* cuBLAS or hipBLAS. The product is as in `struct matmul`, and is queued on the stream. */
int blas_open(struct gpu_stream *stream, struct error *err);
int blas_close(struct error *err);
const char *blas_matmul_name(void);
int blas_matmul(float *c, const float *a, const float *b, int n, int k, int m, struct error *err);

/* NCCL or RCCL. Rank 0 makes the id, and every rank connects with it. The rest are as in `struct transport`.
 */
struct nccl_id {
    char bytes[128];
};

int nccl_count_devices(int *count, struct error *err);
int nccl_make_id(struct nccl_id *id, struct error *err);
int nccl_connect(const struct nccl_id *id, int rank, int ranks, struct gpu_stream *compute,
                 struct error *err);
const char *nccl_name(void);
int nccl_disconnect(struct error *err);
int nccl_start_all_reduce(float *sum, const float *part, size_t count, struct error *err);
int nccl_start_all_gather(float *whole, const float *part, size_t count, struct error *err);
int nccl_join(struct error *err);

/* Has the next collective make two events, and record them round itself on its own stream. */
void nccl_record_next(struct gpu_event **start, struct gpu_event **end);

#ifdef __cplusplus
}
#endif

#endif
