#include "linattn/variant.h"

#include <math.h>

#include "base/text.h"

const struct variant variants[VARIANT_COUNT] = {
    {.name = "vanilla_linear_attn", .decay = DECAY_NONE},
    {.name = "simple_gla", .decay = DECAY_PER_TOKEN},
    {.name = "retention", .decay = DECAY_PER_HEAD},
    {.name = "full_gla", .decay = DECAY_PER_CHANNEL},
    {.name = "delta_rule", .decay = DECAY_NONE, .delta = true},
    {.name = "gated_delta_rule", .decay = DECAY_PER_TOKEN, .delta = true},
    {.name = "kda", .decay = DECAY_PER_CHANNEL, .delta = true},
    {.name = "kda_fused", .decay = DECAY_PER_CHANNEL, .delta = true, .fused = true},
    {.name = "kda_varlen", .decay = DECAY_PER_CHANNEL, .delta = true, .fused = true, .varlen = true},
};

int variant_find(struct arena *arena, const struct variant **variant, const char *name, struct error *err) {
    struct strings names = {0};
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        if (text_equal(name, variants[i].name)) {
            *variant = &variants[i];
            return 0;
        }
        LIST_PUSH(arena, &names, variants[i].name);
    }
    return fail_input(err, "unknown variant \"%s\"%s", name, text_suggest(arena, name, &names));
}

double retention_log_decay(size_t head) {
    return log1p(-exp2(-5.0 - (double)head));
}
