/* The nine variants of linear attention. All are the recurrence in reference.h, with a few switches. */
#ifndef KERNLAP_LINATTN_VARIANT_H
#define KERNLAP_LINATTN_VARIANT_H

#include <stdbool.h>

#include "base/arena.h"

enum decay_kind {
    DECAY_NONE,
    DECAY_PER_HEAD,    /* a constant: retention_log_decay */
    DECAY_PER_TOKEN,   /* g is [B,T,H] */
    DECAY_PER_CHANNEL, /* g is [B,T,H,D] */
};

struct variant {
    const char *name;
    enum decay_kind decay;
    bool delta;  /* the delta rule, with beta; otherwise additive */
    bool fused;  /* q, k, g and beta come raw and the kernel prepares them; it has no backward */
    bool varlen; /* the sequences have lengths of their own */
};

enum { VARIANT_COUNT = 9 };
extern const struct variant variants[VARIANT_COUNT];

/* The fused variants take g = FUSED_LOWEST_G * sigmoid(...), and divide x by sqrt(|x|^2 + FUSED_EPSILON). */
#define FUSED_LOWEST_G (-5.0)
#define FUSED_EPSILON 1e-6

int variant_find(struct arena *arena, const struct variant **variant, const char *name, struct error *err);

static inline bool variant_takes_g(const struct variant *variant) {
    return variant->decay == DECAY_PER_TOKEN || variant->decay == DECAY_PER_CHANNEL;
}

/* ln(1 - 2^(-5 - head)). */
double retention_log_decay(size_t head);

#endif
