/* The instructions that a whole warp takes part in, with the vendors' own register layouts. So the tile
 * layouts that ship are the ones that are tested. Each is named after what it stands for. */
#ifndef KERNLAP_TESTS_EMULATOR_INSTRUCTIONS_H
#define KERNLAP_TESTS_EMULATOR_INSTRUCTIONS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

float emulate_shuffle_xor(float value, int lane_mask, int lanes);

/* One lane's alone. */
uint32_t emulate_fma_fp16_pairs(uint32_t a, uint32_t b, uint32_t c);

/* NVIDIA's, for 32 lanes. */
void emulate_ldmatrix_x4(uint32_t to[4], const void *row, bool transposed);
void emulate_mma_m16n8k16(float sum[4], const uint32_t a[4], uint32_t b0, uint32_t b1);
void emulate_mma_m16n8k64_int4(int32_t sum[4], const uint32_t a[4], uint32_t b0, uint32_t b1);

/* AMD's, for 64 lanes. */
void emulate_mfma_16x16x16(float sum[4], const uint32_t a[2], const uint32_t b[2]);

#ifdef __cplusplus
}
#endif

#endif
