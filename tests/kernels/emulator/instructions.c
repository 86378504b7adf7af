#include "instructions.h"

#include <string.h>

#include "gemm/format.h"
#include "scheduler.h"

enum { SIDE = 16, NVIDIA_LANES = 32, AMD_LANES = 64 };

struct shuffle {
    float given, taken;
    int lane_mask, lanes;
};

/* A lane that does not exist gives back the asker's own value, as on the hardware. */
static void shuffle_lanes(void *const *operands) {
    const struct shuffle *first = operands[0];
    for (int lane = 0; lane < first->lanes; lane++) {
        struct shuffle *own = operands[lane];
        int source = lane ^ own->lane_mask;
        own->taken = ((const struct shuffle *)operands[source < own->lanes ? source : lane])->given;
    }
}

float emulate_shuffle_xor(float value, int lane_mask, int lanes) {
    struct shuffle own = {.given = value, .lane_mask = lane_mask, .lanes = lanes};
    emulator_meet(shuffle_lanes, &own);
    return own.taken;
}

uint32_t emulate_fma_fp16_pairs(uint32_t a, uint32_t b, uint32_t c) {
    if (!a || !b)
        return c; /* most of a small test's tile is padding */
    const uint32_t words[] = {a, b, c};
    double values[6];
    format_read(FORMAT_FP16, values, words, 0, 6);
    const double sums[] = {values[0] * values[2] + values[4], values[1] * values[3] + values[5]};
    format_write(FORMAT_FP16, &c, sums, 0, 2);
    return c;
}

struct matrix_load {
    uint32_t *to;
    const uint16_t *row;
    bool transposed;
};

static uint32_t loaded_element(void *const *operands, int matrix, int row, int column) {
    bool transposed = ((const struct matrix_load *)operands[0])->transposed;
    const struct matrix_load *owner = operands[8 * matrix + (transposed ? column : row)];
    return owner->row[transposed ? row : column];
}

/* Lane 8 m + r names row r of the 8 x 8 matrix m. Register m of lane l gets two neighbours in its row l / 4.
 */
static void load_matrices(void *const *operands) {
    for (int lane = 0; lane < NVIDIA_LANES; lane++)
        for (int matrix = 0; matrix < 4; matrix++)
            ((struct matrix_load *)operands[lane])->to[matrix] =
                loaded_element(operands, matrix, lane / 4, lane % 4 * 2) |
                loaded_element(operands, matrix, lane / 4, lane % 4 * 2 + 1) << 16;
}

void emulate_ldmatrix_x4(uint32_t to[4], const void *row, bool transposed) {
    emulator_require_shared(row, "ldmatrix");
    emulator_meet(load_matrices, &(struct matrix_load){to, row, transposed});
}

struct product {
    float *sum;
    const uint32_t *a, *b;
};

/* The lower-numbered of two elements is in the lower half of their register. */
static float element_of(const uint32_t *registers, int element) {
    uint32_t bits = registers[element / 2] >> (element % 2 * 16) << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The sanitizers would spend most of a test's time here, on two local arrays. */
__attribute__((no_sanitize("address", "undefined"))) static float dot(const float *a, const float *b) {
    float sum = 0;
    for (int i = 0; i < SIDE; i++)
        sum += a[i] * b[i];
    return sum;
}

/* a is [m][k], b is [n][k], and the sum is [m][n]. Lanes come in groups of four. */
static void multiply_as_nvidia(void *const *operands) {
    float a[SIDE][SIDE], b[SIDE / 2][SIDE];
    for (int lane = 0; lane < NVIDIA_LANES; lane++) {
        const struct product *own = operands[lane];
        for (int e = 0; e < 8; e++)
            a[lane / 4 + (e & 2) * 4][lane % 4 * 2 + (e & 1) + (e & 4) * 2] = element_of(own->a, e);
        for (int e = 0; e < 4; e++)
            b[lane / 4][lane % 4 * 2 + (e & 1) + (e & 2) * 4] = element_of(own->b, e);
    }
    for (int lane = 0; lane < NVIDIA_LANES; lane++)
        for (int e = 0; e < 4; e++)
            ((struct product *)operands[lane])->sum[e] +=
                dot(a[lane / 4 + (e & 2) * 4], b[lane % 4 * 2 + (e & 1)]);
}

void emulate_mma_m16n8k16(float sum[4], const uint32_t a[4], uint32_t b0, uint32_t b1) {
    emulator_meet(multiply_as_nvidia, &(struct product){sum, a, (uint32_t[]){b0, b1}});
}

struct int4_product {
    int32_t *sum;
    const uint32_t *a, *b;
};

/* A register has eight neighbours along k, the first in its lowest bits. */
static void unpack_int4(float *to, uint32_t word) {
    for (int i = 0; i < 8; i++)
        to[i] = (float)((int)((word >> 4 * i & 15) ^ 8) - 8);
}

static void multiply_int4(void *const *operands) {
    float a[SIDE][4 * SIDE], b[SIDE / 2][4 * SIDE];
    for (int lane = 0; lane < NVIDIA_LANES; lane++) {
        const struct int4_product *own = operands[lane];
        for (int r = 0; r < 4; r++)
            unpack_int4(&a[lane / 4 + r % 2 * 8][lane % 4 * 8 + r / 2 * 32], own->a[r]);
        for (int r = 0; r < 2; r++)
            unpack_int4(&b[lane / 4][lane % 4 * 8 + r * 32], own->b[r]);
    }
    for (int lane = 0; lane < NVIDIA_LANES; lane++)
        for (int e = 0; e < 4; e++)
            for (int k = 0; k < 4 * SIDE; k += SIDE)
                ((struct int4_product *)operands[lane])->sum[e] +=
                    (int32_t)dot(&a[lane / 4 + (e & 2) * 4][k], &b[lane % 4 * 2 + (e & 1)][k]);
}

void emulate_mma_m16n8k64_int4(int32_t sum[4], const uint32_t a[4], uint32_t b0, uint32_t b1) {
    emulator_meet(multiply_int4, &(struct int4_product){sum, a, (uint32_t[]){b0, b1}});
}

/* The same indices. A lane has four of a row of a, of a row of b, and of a column of the sum. */
static void multiply_as_amd(void *const *operands) {
    float a[SIDE][SIDE], b[SIDE][SIDE];
    for (int lane = 0; lane < AMD_LANES; lane++) {
        const struct product *own = operands[lane];
        for (int e = 0; e < 4; e++) {
            a[lane % 16][lane / 16 * 4 + e] = element_of(own->a, e);
            b[lane % 16][lane / 16 * 4 + e] = element_of(own->b, e);
        }
    }
    for (int lane = 0; lane < AMD_LANES; lane++)
        for (int e = 0; e < 4; e++)
            ((struct product *)operands[lane])->sum[e] += dot(a[lane / 16 * 4 + e], b[lane % 16]);
}

void emulate_mfma_16x16x16(float sum[4], const uint32_t a[2], const uint32_t b[2]) {
    emulator_meet(multiply_as_amd, &(struct product){sum, a, b});
}
