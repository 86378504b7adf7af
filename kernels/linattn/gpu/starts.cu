/* Turns the lengths of packed sequences into their starts. It is part of the timed call, as they are an
 * input. */
#include "linattn/gpu/inputs.cuh"

/* One thread is enough: a batch has few sequences. */
static __global__ void find_starts(const linattn_call call) {
    if (thread_index() != 0)
        return;
    sequence_start next = {0, 0};
    for (int i = 0; i < call.sequences; i++) {
        call.starts[i] = next;
        next.token += call.lengths[i];
        next.chunk += chunks_in(call.lengths[i]);
    }
}

int linattn_find_starts(const linattn_call *call, gpu_stream *stream, struct error *err) {
    return gpu_launch<find_starts>("find_starts", {1, WARP, 0}, stream, *call, err);
}
