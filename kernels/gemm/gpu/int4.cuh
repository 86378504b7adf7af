/* An INT4 product on NVIDIA's tensor cores. Four INT4 values fill the place of one bf16, and the instruction
 * has the same layout in those units, so panels and ldmatrix serve unchanged. A warp makes a quarter of the
 * square. */
#ifndef KERNLAP_GEMM_GPU_INT4_CUH
#define KERNLAP_GEMM_GPU_INT4_CUH

#include "gemm/gpu/square.cuh"

namespace {

constexpr int INT4_THREADS = 4 * WARP, INT4_PER_UNIT = 4;
constexpr int INT4_LONGEST_K = 1 << 24; /* a panel's offsets are ints, and so are the sums */
constexpr int STAGE_UNITS = 64, PANELS = SQUARE / TILE, WARP_PANELS = PANELS / 2;

/* One stage is fetched while the other is multiplied. */
struct int4_stages {
    panel<STAGE_UNITS> a[2][PANELS], b[2][PANELS];
};

DEVICE void fetch_stage(panel<STAGE_UNITS> (&to)[PANELS], const bf16 *from, int rows, int units, int first) {
    UNROLL
    for (int i = 0; i < PANELS; i++) {
        const size_t start = i * TILE < rows ? (size_t)(i * TILE) * units : 0; /* an absent panel is zeroed */
        fetch_panel<INT4_THREADS>(to[i], from + start + first, units, rows - i * TILE, units - first);
    }
}

DEVICE void load_int4(uint32_t (&to)[4], const panel<STAGE_UNITS> &from, int unit) {
    ldmatrix_x4(to, &from.at[lane_index() % 16][unit + 8 * (lane_index() / 16)]);
}

__global__ void __launch_bounds__(INT4_THREADS) multiply_int4(const square_call call) {
    auto &shared = shared_memory<int4_stages>();
    const square at = square_of_block(call);
    const int units = call.k / INT4_PER_UNIT;
    const int m_panel = warp_index() % 2 * WARP_PANELS, n_panel = warp_index() / 2 * WARP_PANELS;
    const bf16 *a = (const bf16 *)call.matrices.a + at.m * units,
               *b = (const bf16 *)call.matrices.b + at.n * units;
    int32_t sums[WARP_PANELS][WARP_PANELS][8] = {};
    fetch_stage(shared.a[0], a, at.m_left, units, 0);
    fetch_stage(shared.b[0], b, at.n_left, units, 0);
    copy_commit();
    for (int first = 0, stage = 0; first < units; first += STAGE_UNITS, stage ^= 1) {
        copy_wait<0>();
        block_barrier();
        if (first + STAGE_UNITS < units) {
            fetch_stage(shared.a[stage ^ 1], a, at.m_left, units, first + STAGE_UNITS);
            fetch_stage(shared.b[stage ^ 1], b, at.n_left, units, first + STAGE_UNITS);
            copy_commit();
        }
        for (int unit = 0; unit < STAGE_UNITS; unit += TILE) {
            uint32_t of_a[WARP_PANELS][4], of_b[4];
            UNROLL
            for (int i = 0; i < WARP_PANELS; i++)
                load_int4(of_a[i], shared.a[stage][m_panel + i], unit);
            UNROLL
            for (int j = 0; j < WARP_PANELS; j++) {
                load_int4(of_b, shared.b[stage][n_panel + j], unit);
                UNROLL
                for (int i = 0; i < WARP_PANELS; i++) {
                    mma_m16n8k64_int4(sums[j][i], of_b, of_a[i][0], of_a[i][2]);
                    mma_m16n8k64_int4(sums[j][i] + 4, of_b, of_a[i][1], of_a[i][3]);
                }
            }
        }
    }
    int32_t *c = (int32_t *)call.matrices.c + at.n * call.m + at.m;
    UNROLL
    for (int tile = 0; tile < WARP_PANELS * WARP_PANELS; tile++) {
        const int j = tile / WARP_PANELS, i = tile % WARP_PANELS;
        UNROLL
        for (int e = 0; e < 8; e++) {
            const int n = (n_panel + j) * TILE + lane_index() / 4 + 8 * (e / 2 % 2);
            const int m = (m_panel + i) * TILE + 2 * (lane_index() % 4) + e % 2 + 8 * (e / 4);
            if (m < at.m_left && n < at.n_left)
                c[(size_t)n * call.m + m] = sums[j][i][e];
        }
    }
}

} // namespace

#endif
