/* The chunked form on a GPU. The algebra is that of cpu/chunk.h and cpu/backward.h, with the substitution
 * written as a matrix, M = (I - diag(beta) L)^-1 diag(beta), so that every step in the sweeps is a product:
 *
 *     fold      all chunks at once     Q, C, E, w, A and M, from q, k, g and beta
 *     outputs   S by columns           U = M (V + E S)    O = Q S + A U    S = diag(w) S + C' U
 *     values    G by columns, back     dV = M' (C G + A' dO)               G = diag(w) G + Q' dO + E' dV
 *     queries   S by rows              dQ = dO S'         dE = dV S'
 *     keys      G by rows, back        dC = U G'
 *     unfold    all segments at once   the terms within a chunk, and then dq, dk, dg and dbeta
 *
 * The additive variants have U = V, M = I and no E. The first two kernels are the forward. spans.cuh adds
 * those that cut a long sequence.
 *
 * Where all channels share one decay, each row of Q, C and E is a multiple of that row of q or k. Then the
 * tuned path's fold writes only the factors. Its sweeps read q and k, and scale whichever 16 x 16 tile they
 * meet.
 *
 * In a sweep each warp keeps 16 columns, or rows, of the state in its registers from the first token to the
 * last, and needs nothing from any other warp. Running each recurrence twice, once each way round, costs less
 * than writing out a state for every chunk and summing across warps. */
#ifndef KERNLAP_LINATTN_GPU_CHUNK_CUH
#define KERNLAP_LINATTN_GPU_CHUNK_CUH

#include "device/gpu/tile.cuh"
#include "linattn/gpu/inputs.cuh"

constexpr int CHUNK = GPU_CHUNK;
static_assert(CHUNK == TILE, "a chunk is one tile of tokens");

/* What fold leaves for the sweeps. Rows and columns in the padding are zero. */
template <int WIDTH> struct folded {
    float whole_decay[WIDTH];                                                     /* w */
    bf16 scores[CHUNK * CHUNK], solver[CHUNK * CHUNK];                            /* A, M */
    bf16 query[CHUNK * WIDTH], carried_key[CHUNK * WIDTH], eraser[CHUNK * WIDTH]; /* Q, C, E */
};

/* What it leaves instead where the decay is a scalar. Four rows of factors take the place of w, Q, C and E.
 */
struct scalar_folded {
    float factors[4 * CHUNK];
    bf16 scores[CHUNK * CHUNK], solver[CHUNK * CHUNK];
};
static_assert(sizeof(scalar_folded) == SCALAR_FOLDED_BYTES, "the host allocates by this size");

/* Where each row starts. The last has w for every token. */
constexpr int TO_QUERY = 0, TO_CARRIED_KEY = CHUNK, TO_ERASER = 2 * CHUNK, WHOLE_DECAY = 3 * CHUNK;

/* One chunk of one head. */
struct chunk {
    int head, first_token, tokens;
    int index;   /* within its sequence */
    size_t row;  /* of its first token, in a [B,T,H] tensor */
    size_t at;   /* the same in a [B,T,H,D] tensor */
    int stride;  /* from one token to the next, there */
    size_t slot; /* among the folded chunks */
};

DEVICE chunk chunk_of(const linattn_call &call, const sequence &within, int head, int index) {
    const int first_token = within.first_token + index * CHUNK, left = within.tokens - index * CHUNK;
    const size_t row = row_of(call, first_token, head);
    return {head,
            first_token,
            left < CHUNK ? left : CHUNK,
            index,
            row,
            row * (size_t)call.dim,
            call.heads * call.dim,
            (size_t)head * (size_t)call.chunks + (size_t)(within.first_chunk + index)};
}

template <int WIDTH, bool SCALAR> using folded_as = std::conditional_t<SCALAR, scalar_folded, folded<WIDTH>>;

template <int WIDTH, bool SCALAR> DEVICE auto &folded_of(const linattn_call &call, const chunk &part) {
    static_assert(sizeof(folded<WIDTH>) == FOLDED_BYTES(WIDTH), "the host allocates by this size");
    return ((folded_as<WIDTH, SCALAR> *)call.chunked.folded)[part.slot];
}

/* Starts to copy a chunk's rows of a [B,T,H,D] tensor, from column `first` on. */
template <int THREADS, int COLUMNS>
DEVICE void fetch_rows(panel<COLUMNS> &to, const bf16 *tensor, const linattn_call &call, const chunk &part,
                       int first = 0) {
    fetch_panel<THREADS>(to, tensor + part.at + first, part.stride, part.tokens, call.dim - first);
}

/* Only variants whose sequences are all of one length have a backward. */
__host__ DEVICE int segments_in(const linattn_call &call) {
    return SEGMENTS_IN(call.tokens);
}

/* dbeta is found by dividing by beta squared, so zero is replaced by this. It is small enough to pass for
 * zero even if every beta is, and its square leaves dbeta room down to 1e-9 in fp32. */
constexpr float LEAST_BETA = 0x1p-48f;

DEVICE float nonzero_beta_at(const linattn_call &call, const chunk &part, int token) {
    const float beta = token < part.tokens ? beta_at(call, part.row + (size_t)(token * call.heads)) : 0;
    return fabsf(beta) < LEAST_BETA ? LEAST_BETA : beta;
}

/* Within a chunk, queries are multiplied by the decay and keys divided by it. That decay is measured from the
 * chunk's middle, and g is raised to this if it is below, so neither factor passes e^64. What then survives
 * of the state, e^-8, is a tenth of bf16's own rounding error. */
constexpr float LEAST_G = -8;

/* One channel's decay over one chunk, as logarithms to base 2. */
struct chunk_decay {
    float from_middle[CHUNK]; /* to each token */
    float to_middle;          /* from before the first token */

    DEVICE float to_end() const {
        return from_middle[CHUNK - 1];
    }
};

DEVICE chunk_decay decay_of(const linattn_call &call, const chunk &part, int channel) {
    const gate g = gate_from(call, part.first_token, part.head, channel);
    chunk_decay decay;
    UNROLL
    for (int t = 0; t < CHUNK; t++) /* apart from the sum, so that all the loads are in flight together */
        decay.from_middle[t] = g.stored(min(t, part.tokens - 1));
    float sum = 0;
    UNROLL
    for (int t = 0; t < CHUNK; t++) {
        sum += t < part.tokens ? LOG2_E * fmaxf(g.activated(decay.from_middle[t]), LEAST_G) : 0;
        decay.from_middle[t] = sum;
    }
    decay.to_middle = decay.from_middle[CHUNK / 2 - 1];
    UNROLL
    for (int t = 0; t < CHUNK; t++)
        decay.from_middle[t] -= decay.to_middle;
    return decay;
}

#endif
