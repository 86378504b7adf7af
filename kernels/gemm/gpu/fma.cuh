/* A product by fused multiply-adds alone. A thread keeps 8 x 8 sums in registers, and reads the next slice of
 * k from global memory while it works on this one. */
#ifndef KERNLAP_GEMM_GPU_FMA_CUH
#define KERNLAP_GEMM_GPU_FMA_CUH

#include "gemm/gpu/square.cuh"

namespace {

constexpr int FMA_THREADS = 256, DEPTH = 8, OWNED = 8, ACROSS = SQUARE / OWNED;
constexpr int FETCHED = SQUARE * DEPTH / FMA_THREADS;

template <class Number> struct plain_math {
    typedef Number word;
    typedef Number result;
    static constexpr int PER_WORD = 1;
    static DEVICE word multiply_add(word a, word b, word sum) {
        return a * b + sum;
    }
    static DEVICE result finish(word sum) {
        return sum;
    }
};

/* A word is two neighbours along k, whose sums stay apart until the end. */
struct fp16_math {
    typedef uint32_t word;
    typedef uint16_t result;
    static constexpr int PER_WORD = 2;
    static DEVICE word multiply_add(word a, word b, word sum) {
        return fma_fp16_pairs(a, b, sum);
    }
    static DEVICE result finish(word sum) {
        const word one = 0x3c00;
        return (result)fma_fp16_pairs(sum >> 16, one, sum);
    }
};

/* The padding spreads one row's stores over the banks. */
template <class Math> struct alignas(16) fma_slices {
    typename Math::word a[DEPTH][SQUARE + 4], b[DEPTH][SQUARE + 4];
};

/* Two runs of four, so that a warp's wide loads from shared memory are contiguous. */
DEVICE int owned_place(int thread, int i) {
    return i / 4 * (SQUARE / 2) + thread * 4 + i % 4;
}

DEVICE int fetched_row(int i) {
    return thread_index() / DEPTH + i * (SQUARE / FETCHED);
}

template <class Word>
DEVICE void fetch_slice(Word (&to)[FETCHED], const Word *from, int rows, int words, int slice) {
    const size_t column = (size_t)slice * DEPTH + threadIdx.x % DEPTH;
    UNROLL
    for (int i = 0; i < FETCHED; i++)
        to[i] = fetched_row(i) < rows && column < (size_t)words
                    ? from[(size_t)fetched_row(i) * words + column]
                    : 0;
}

template <class Math> __global__ void __launch_bounds__(FMA_THREADS) multiply_by_fma(const square_call call) {
    typedef typename Math::word word;
    auto &shared = shared_memory<fma_slices<Math>>();
    const square at = square_of_block(call);
    const int words = call.k / Math::PER_WORD, x = thread_index() % ACROSS, y = thread_index() / ACROSS;
    const word *a = (const word *)call.matrices.a + at.m * words,
               *b = (const word *)call.matrices.b + at.n * words;
    word sums[OWNED][OWNED] = {}, next_a[FETCHED], next_b[FETCHED];
    fetch_slice(next_a, a, at.m_left, words, 0);
    fetch_slice(next_b, b, at.n_left, words, 0);
    for (int slice = 0; slice <= (words - 1) / DEPTH; slice++) {
        UNROLL
        for (int i = 0; i < FETCHED; i++) {
            shared.a[threadIdx.x % DEPTH][fetched_row(i)] = next_a[i];
            shared.b[threadIdx.x % DEPTH][fetched_row(i)] = next_b[i];
        }
        block_barrier();
        fetch_slice(next_a, a, at.m_left, words, slice + 1);
        fetch_slice(next_b, b, at.n_left, words, slice + 1);
        UNROLL
        for (int depth = 0; depth < DEPTH; depth++) {
            UNROLL
            for (int j = 0; j < OWNED; j++) {
                UNROLL
                for (int i = 0; i < OWNED; i++)
                    sums[j][i] = Math::multiply_add(shared.a[depth][owned_place(x, i)],
                                                    shared.b[depth][owned_place(y, j)], sums[j][i]);
            }
        }
        block_barrier();
    }
    auto *c = (typename Math::result *)call.matrices.c + at.n * call.m + at.m;
    UNROLL
    for (int j = 0; j < OWNED; j++) {
        UNROLL
        for (int i = 0; i < OWNED; i++)
            if (owned_place(x, i) < at.m_left && owned_place(y, j) < at.n_left)
                c[(size_t)owned_place(y, j) * call.m + owned_place(x, i)] = Math::finish(sums[j][i]);
    }
}

} // namespace

#endif
