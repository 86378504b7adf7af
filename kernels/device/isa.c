#include "device/isa.h"

#include "base/text.h"

const char *isa_name(enum isa isa) {
    static const char *const names[ISA_COUNT] = {"avx512", "avx2", "portable"};
    return names[isa];
}

bool isa_available(enum isa isa) {
#ifdef __x86_64__
    if (isa == ISA_AVX512)
        return __builtin_cpu_supports("avx512f");
    if (isa == ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return isa == ISA_PORTABLE;
}

int isa_choose(struct arena *arena, enum isa *isa, const char *name, struct error *err) {
    struct strings names = {0};
    for (enum isa each = 0; each < ISA_COUNT; each++) {
        if (name ? text_equal(name, isa_name(each)) : isa_available(each)) {
            *isa = each;
            return isa_available(each) ? 0 : fail_input(err, "this CPU does not have %s", isa_name(each));
        }
        LIST_PUSH(arena, &names, isa_name(each));
    }
    return fail_input(err, "unknown instruction set \"%s\"%s", name ? name : "",
                      text_suggest(arena, name ? name : "", &names));
}
