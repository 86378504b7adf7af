/* Multiplies tiles that never leave the registers: 2 x 16^3 operations for each step of each chain. */
#include "device/gpu/launch.cuh"
#include "device/gpu/tile.cuh"
#include "roofline/gpu/call.h"

namespace {

constexpr int THREADS = PRODUCT_WARPS * WARP;
static_assert(PRODUCT_SIDE == TILE, "each matrix is one tile");

struct factors {
    panel<PRODUCT_CHAINS * TILE> a;
    panel<TILE> b;
};

__global__ void __launch_bounds__(THREADS) multiply_tiles(const product_call call) {
    auto &shared = shared_memory<factors>();
    fetch_panel<THREADS>(shared.a, call.a);
    fetch_panel<THREADS>(shared.b, call.b);
    copy_commit();
    copy_wait<0>();
    block_barrier();

    const operand b = load(shared.b);
    operand a[PRODUCT_CHAINS];
    tile sums[PRODUCT_CHAINS] = {};
    UNROLL
    for (int chain = 0; chain < PRODUCT_CHAINS; chain++)
        a[chain] = load(shared.a, chain * TILE);
    for (int step = 0; step < call.steps; step++) {
        UNROLL
        for (int chain = 0; chain < PRODUCT_CHAINS; chain++)
            multiply_add(sums[chain], a[chain], b);
    }
    const size_t warp = (size_t)blockIdx.x * PRODUCT_WARPS + (size_t)warp_index();
    UNROLL
    for (int chain = 0; chain < PRODUCT_CHAINS; chain++)
        store(((float(*)[TILE][TILE])call.sums)[warp * PRODUCT_CHAINS + chain], sums[chain]);
}

} // namespace

int roofline_multiply(const product_call *call, gpu_stream *stream, struct error *err) {
    const grid size = {(size_t)call->blocks, THREADS, sizeof(factors)};
    return gpu_launch<multiply_tiles>("multiply_tiles", size, stream, *call, err);
}
