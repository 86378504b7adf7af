#include "device/isa.h"

#include "base/text.h"

const char *const isa_names[ISA_COUNT + 1] = {"avx512", "avx2", "portable"};

const char *isa_name(enum isa isa) {
    return isa_names[isa];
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

int isa_choose(enum isa *isa, const char *name, struct error *err) {
    for (*isa = 0; *isa < ISA_COUNT; ++*isa)
        if (isa_available(*isa) && (!name || text_equal(name, isa_name(*isa))))
            return 0;
    return fail_input(err, "this CPU does not have %s", name ? name : "a known instruction set");
}
