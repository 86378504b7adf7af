#include "linattn/reference.h"

#include <math.h>
#include <string.h>

/* The backward needs the state at every token, and dividing by the decay cannot recover it. So the forward
 * keeps one state in SPAN, and those between are computed again. */
enum { SPAN = 64 };

struct reference reference_new(struct arena *arena, size_t tokens, size_t dim, bool delta) {
    struct reference head = {.tokens = tokens, .dim = dim, .delta = delta};
    double **arrays[] = {&head.q, &head.k,  &head.v,  &head.g,  &head.d_o,
                         &head.o, &head.dq, &head.dk, &head.dv, &head.dg};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = ARENA_ARRAY(arena, double, (tokens * dim));
    head.beta = ARENA_ARRAY(arena, double, tokens);
    head.dbeta = ARENA_ARRAY(arena, double, tokens);
    return head;
}

static size_t span_count(size_t tokens) {
    return (tokens + SPAN - 1) / SPAN;
}

double reference_bytes(size_t tokens, size_t dim) {
    double states = (double)(span_count(tokens) + SPAN + 3), arrays = 12;
    return sizeof(double) * (double)dim * (states * (double)dim + arrays * (double)tokens);
}

static double dot(const double *a, const double *b, size_t length) {
    double sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* to += factor * from */
static void add_scaled(double *to, double factor, const double *from, size_t length) {
    for (size_t i = 0; i < length; i++)
        to[i] += factor * from[i];
}

/* Takes the state over token t, and writes o_t. `residual` gets v_t, less P' k_t under the delta rule. */
static void step_forward(const struct reference *head, size_t t, double *state, double *residual) {
    size_t dim = head->dim;
    const double *q = head->q + t * dim, *k = head->k + t * dim, *g = head->g + t * dim;
    double *o = head->o + t * dim, beta = head->delta ? head->beta[t] : 1, scale = 1 / sqrt((double)dim);
    memcpy(residual, head->v + t * dim, dim * sizeof *residual);
    for (size_t i = 0; i < dim; i++) {
        double decay = exp(g[i]);
        for (size_t j = 0; j < dim; j++)
            state[i * dim + j] *= decay;
        if (head->delta)
            add_scaled(residual, -k[i], state + i * dim, dim);
    }
    memset(o, 0, dim * sizeof *o);
    for (size_t i = 0; i < dim; i++) {
        add_scaled(state + i * dim, beta * k[i], residual, dim);
        add_scaled(o, scale * q[i], state + i * dim, dim);
    }
}

/* Takes the state's gradient back over token t, given the states before and after it. */
static void step_backward(const struct reference *head, size_t t, double *d_state, const double *before,
                          const double *after, const double *residual) {
    size_t dim = head->dim, at = t * dim;
    const double *q = head->q + at, *k = head->k + at, *g = head->g + at, *d_o = head->d_o + at;
    double *dv = head->dv + at, beta = head->delta ? head->beta[t] : 1, scale = 1 / sqrt((double)dim);
    memset(dv, 0, dim * sizeof *dv);
    for (size_t i = 0; i < dim; i++) {
        double *d_row = d_state + i * dim;
        head->dq[at + i] = scale * dot(after + i * dim, d_o, dim);
        add_scaled(d_row, scale * q[i], d_o, dim);
        head->dk[at + i] = beta * dot(d_row, residual, dim);
        add_scaled(dv, k[i], d_row, dim); /* the gradient of u, so far */
    }
    head->dbeta[t] = head->delta ? dot(dv, residual, dim) : 0;
    for (size_t j = 0; j < dim; j++)
        dv[j] *= beta;
    for (size_t i = 0; i < dim; i++) {
        double *d_row = d_state + i * dim, decay = exp(g[i]);
        if (head->delta) {
            head->dk[at + i] -= decay * dot(before + i * dim, dv, dim);
            add_scaled(d_row, -k[i], dv, dim);
        }
        head->dg[at + i] = decay * dot(d_row, before + i * dim, dim);
        for (size_t j = 0; j < dim; j++)
            d_row[j] *= decay;
    }
}

/* `kept`, unless NULL, gets the state at the start of each span. */
static void run_forward(const struct reference *head, double *kept) {
    struct arena arena = {0};
    size_t cells = head->dim * head->dim;
    double *state = ARENA_ARRAY(&arena, double, cells), *residual = ARENA_ARRAY(&arena, double, head->dim);
    for (size_t t = 0; t < head->tokens; t++) {
        if (kept && t % SPAN == 0)
            memcpy(kept + t / SPAN * cells, state, cells * sizeof *state);
        step_forward(head, t, state, residual);
    }
    arena_free(&arena);
}

void reference_forward(const struct reference *head) {
    run_forward(head, NULL);
}

void reference_forward_and_backward(const struct reference *head) {
    struct arena arena = {0};
    size_t dim = head->dim, cells = dim * dim, spans = span_count(head->tokens);
    double *kept = ARENA_ARRAY(&arena, double, (spans * cells));
    double *states = ARENA_ARRAY(&arena, double, (SPAN + 1) * cells);
    double *residuals = ARENA_ARRAY(&arena, double, (SPAN * dim));
    double *d_state = ARENA_ARRAY(&arena, double, cells);
    run_forward(head, kept);
    for (size_t span = spans; span-- > 0;) {
        size_t first = span * SPAN, count = head->tokens - first < SPAN ? head->tokens - first : SPAN;
        memcpy(states, kept + span * cells, cells * sizeof *states);
        for (size_t i = 0; i < count; i++) {
            memcpy(states + (i + 1) * cells, states + i * cells, cells * sizeof *states);
            step_forward(head, first + i, states + (i + 1) * cells, residuals + i * dim);
        }
        for (size_t i = count; i-- > 0;)
            step_backward(head, first + i, d_state, states + i * cells, states + (i + 1) * cells,
                          residuals + i * dim);
    }
    arena_free(&arena);
}
