/* One vector type over every instruction set. A kernel is written once against it, in a header, and a small
 * .c file for each set defines SIMD_AVX512, SIMD_AVX2 or neither and includes that header. Each function
 * carries its target as an attribute, so no file needs flags of its own. */
#ifndef KERNLAP_DEVICE_SIMD_H
#define KERNLAP_DEVICE_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(SIMD_AVX512)
#include <immintrin.h>
#define SIMD_TARGET __attribute__((target("avx512f")))
#define LOW_HALVES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define HIGH_HALVES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
enum { LANES = 16, REGISTERS = 32 };
#elif defined(SIMD_AVX2)
#include <immintrin.h>
#define SIMD_TARGET __attribute__((target("avx2,fma")))
#define LOW_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define HIGH_HALVES 4, 12, 5, 13, 6, 14, 7, 15
enum { LANES = 8, REGISTERS = 16 };
#else
#ifdef __SSE__
#include <xmmintrin.h>
#endif
#define SIMD_TARGET
#define LOW_HALVES 0, 4, 1, 5
#define HIGH_HALVES 2, 6, 3, 7
enum { LANES = 4, REGISTERS = 16 };
#endif

/* These are not inlined: the loops of a kernel need every register, and in one large function they would
 * spill. */
#define SIMD_FUNCTION static SIMD_TARGET __attribute__((unused, noinline))
#define SIMD_INLINE static inline SIMD_TARGET __attribute__((always_inline))

/* An array of vectors stays in registers only if each loop over it is unrolled. The sanitizers keep it in
 * memory anyway, and would take far longer to compile. */
#if defined(__SANITIZE_ADDRESS__)
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* For a large function that is copied into each caller for speed alone. */
#if defined(__SANITIZE_ADDRESS__)
#define SIMD_SPECIALISED SIMD_FUNCTION
#else
#define SIMD_SPECIALISED SIMD_INLINE
#endif

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t vector_bits __attribute__((vector_size(LANES * sizeof(float))));
typedef vector unaligned_vector __attribute__((aligned(sizeof(float)), may_alias));

#ifdef __clang__
#define INTERLEAVE(a, b, halves) __builtin_shufflevector(a, b, halves)
#else
#define INTERLEAVE(a, b, halves) __builtin_shuffle(a, b, (vector_bits){halves})
#endif

SIMD_INLINE vector load(const float *from) {
    return *(const unaligned_vector *)from;
}

SIMD_INLINE void store(float *to, vector value) {
    *(unaligned_vector *)to = value;
}

/* Writes past the caches, which saves reading the line first. `to` is aligned to a vector. Other threads see
 * the value only after finish_streaming. */
SIMD_INLINE void store_streaming(float *to, vector value) {
#if defined(SIMD_AVX512)
    _mm512_stream_ps(to, value);
#elif defined(SIMD_AVX2)
    _mm256_stream_ps(to, value);
#elif defined(__SSE__)
    _mm_stream_ps(to, value);
#else
    store(to, value);
#endif
}

SIMD_INLINE void finish_streaming(void) {
#ifdef __SSE__
    _mm_sfence();
#endif
}

SIMD_INLINE vector splat(float value) {
    return value - (vector){0};
}

/* Has the value computed here, and into a register. Where a loop needs every register, gcc otherwise reorders
 * it until they run out, and then reads operands from memory again and again. */
SIMD_INLINE vector pinned(vector value) {
#if defined(SIMD_AVX512) || defined(SIMD_AVX2)
    __asm__ volatile("" : "+v"(value));
#endif
    return value;
}

/* `mask` comes from a comparison. */
SIMD_INLINE vector choose(vector_bits mask, vector if_set, vector otherwise) {
    return (vector)((mask & (vector_bits)if_set) | (~mask & (vector_bits)otherwise));
}

SIMD_INLINE vector multiply_add(vector a, vector b, vector addend) {
#if defined(SIMD_AVX512)
    return _mm512_fmadd_ps(a, b, addend);
#elif defined(SIMD_AVX2)
    return _mm256_fmadd_ps(a, b, addend);
#else
    return a * b + addend;
#endif
}

SIMD_INLINE vector larger(vector a, vector b) {
#if defined(SIMD_AVX512)
    return _mm512_max_ps(a, b);
#elif defined(SIMD_AVX2)
    return _mm256_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

SIMD_INLINE vector smaller(vector a, vector b) {
#if defined(SIMD_AVX512)
    return _mm512_min_ps(a, b);
#elif defined(SIMD_AVX2)
    return _mm256_min_ps(a, b);
#else
    return choose(a < b, a, b);
#endif
}

SIMD_INLINE bool any_below(vector values, float limit) {
#if defined(SIMD_AVX512)
    return _mm512_cmp_ps_mask(values, splat(limit), _CMP_LT_OQ);
#elif defined(SIMD_AVX2)
    return _mm256_movemask_ps((vector)(values < splat(limit)));
#else
    vector_bits below = values < splat(limit);
    return below[0] | below[1] | below[2] | below[3];
#endif
}

SIMD_INLINE float sum_of_lanes(vector values) {
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++)
        values = INTERLEAVE(values, values, LOW_HALVES) + INTERLEAVE(values, values, HIGH_HALVES);
    return values[0];
}

/* e^x to a few units in the last place. x is clamped, so that the result is always a normal number. */
SIMD_INLINE vector exponential(vector x) {
    x = smaller(larger(x, splat(-87)), splat(87));
    /* Adding 1.5 * 2^23 rounds to an integer, and leaves it in the low bits: x = n ln 2 + rest. */
    const vector rounder = splat(0x1.8p23f);
    vector rounded = multiply_add(x, splat(1.44269504f), rounder), n = rounded - rounder;
    vector rest =
        multiply_add(n, splat(-0x1.62e4p-1f), x); /* ln 2 in two parts; the first product is exact */
    rest = multiply_add(n, splat(-0x1.7f7d1cp-20f), rest);
    vector series = multiply_add(rest, splat(1.0f / 720), splat(1.0f / 120));
    series = multiply_add(series, rest, splat(1.0f / 24));
    series = multiply_add(series, rest, splat(1.0f / 6));
    series = multiply_add(series, rest, splat(0.5f));
    series = multiply_add(series, rest, splat(1));
    series = multiply_add(series, rest, splat(1));
    return series * (vector)(((vector_bits)rounded - (vector_bits)rounder + 127) << 23);
}

SIMD_INLINE vector logistic(vector x) {
    return 1.0f / (1.0f + exponential(-x));
}

/* Interleaving the two halves of a square log2(LANES) times transposes it. */
SIMD_INLINE void transpose_square(vector rows[LANES]) {
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vector mixed[LANES];
        UNROLLED
        for (size_t i = 0; i < LANES / 2; i++) {
            mixed[2 * i] = INTERLEAVE(rows[i], rows[i + LANES / 2], LOW_HALVES);
            mixed[2 * i + 1] = INTERLEAVE(rows[i], rows[i + LANES / 2], HIGH_HALVES);
        }
        UNROLLED
        for (size_t i = 0; i < LANES; i++)
            rows[i] = mixed[i];
    }
}

/* Loads the columns of a square whose rows lie `pitch` apart. */
SIMD_INLINE void load_transposed(vector columns[LANES], const float *square, size_t pitch) {
#if defined(SIMD_AVX2)
    /* Shuffles between the halves of a vector are slow, so the loads do that part. */
    UNROLLED
    for (size_t half = 0; half < LANES; half += 4) {
        vector rows[4];
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            rows[i] = _mm256_loadu2_m128(square + (i + 4) * pitch + half, square + i * pitch + half);
        vector low = _mm256_unpacklo_ps(rows[0], rows[1]), next_low = _mm256_unpacklo_ps(rows[2], rows[3]);
        vector high = _mm256_unpackhi_ps(rows[0], rows[1]), next_high = _mm256_unpackhi_ps(rows[2], rows[3]);
        columns[half] = _mm256_shuffle_ps(low, next_low, _MM_SHUFFLE(1, 0, 1, 0));
        columns[half + 1] = _mm256_shuffle_ps(low, next_low, _MM_SHUFFLE(3, 2, 3, 2));
        columns[half + 2] = _mm256_shuffle_ps(high, next_high, _MM_SHUFFLE(1, 0, 1, 0));
        columns[half + 3] = _mm256_shuffle_ps(high, next_high, _MM_SHUFFLE(3, 2, 3, 2));
    }
#else
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        columns[i] = load(square + i * pitch);
    transpose_square(columns);
#endif
}

#endif
