/* Streams with a mask of compute units. */
#include "device/gpu/launch.cuh"
#include "device/gpu/partition.h"

namespace {

/* The driver deals a mask's bits to the dies in turn, and a device has up to eight. With a multiple of eight,
 * no die is left without a unit of either part. */
constexpr int GRANULE = 8;
constexpr int WORD_BITS = 32, MOST_WORDS = 32;

int open_part(gpu_part *part, int first, int end, int total, struct error *err) {
    const uint32_t words = (uint32_t)((total + WORD_BITS - 1) / WORD_BITS);
    uint32_t mask[MOST_WORDS] = {}, granted[MOST_WORDS] = {};
    for (int unit = first; unit < end; unit++)
        mask[unit / WORD_BITS] |= 1u << unit % WORD_BITS;
    GPU(Stream_t) stream;
    if (GPU_CALL(err, ExtStreamCreateWithCUMask, &stream, words, mask))
        return -1;
    part->stream = (gpu_stream *)stream;
    /* A mask on the whole process can take units away. */
    if (GPU_CALL(err, ExtStreamGetCUMask, stream, words, granted))
        return -1;
    for (uint32_t word = 0; word < words; word++) {
        if (granted[word] & ~mask[word])
            return fail_system(err, "the runtime gave a stream units outside its mask");
        part->multiprocessors += __builtin_popcount(granted[word]);
    }
    return part->multiprocessors ? 0 : fail_system(err, "the runtime gave a stream none of its mask");
}

} // namespace

const char *gpu_partition_mechanism(void) {
    return "CU mask";
}

int gpu_partition(gpu_part parts[2], int wanted, const gpu_facts *facts, struct error *err) {
    const int total = facts->multiprocessors, border = (wanted + GRANULE - 1) / GRANULE * GRANULE;
    if (total > MOST_WORDS * WORD_BITS)
        return fail_system(err, "%d compute units are too many for a mask", total);
    if (total - border < GRANULE)
        return fail_system(err, "%d compute units, rounded up, leave fewer than %d of the %d", wanted,
                           GRANULE, total);
    return open_part(&parts[0], 0, border, total, err) || open_part(&parts[1], border, total, total, err) ? -1
                                                                                                          : 0;
}

int gpu_part_close(gpu_part *part, struct error *err) {
    gpu_stream *stream = part->stream;
    *part = {};
    return stream ? gpu_stop(stream, err) : 0;
}
