/* The functions that launch the kernels. Tokens and rows are bf16. */
#ifndef KERNLAP_RAGGED_GPU_CALL_H
#define KERNLAP_RAGGED_GPU_CALL_H

#include "device/gpu/runtime.h"
#include "ragged/call.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { RAGGED_HIDDEN_MULTIPLE = 8 }; /* so that every row is whole 16-byte pieces */

struct launch_place {
    struct gpu_stream *stream;
    int most_blocks; /* the grid cap, or 0 for none */
};

int ragged_move(const struct movement *call, struct launch_place place, struct error *err);

/* The bytes are a multiple of 16. */
int ragged_gather(const struct plain_copy *call, struct launch_place place, struct error *err);

#ifdef __cplusplus
}
#endif

#endif
