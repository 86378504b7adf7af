#include "trace/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The first that matches decides. */
static const struct {
    enum name_hint hint;
    const char *pattern;
} rule_texts[] = {
    /* Inductor names an elementwise or reducing kernel after its neighbours: triton_poi_fused_addmm_gelu. */
    {HINT_NO_MATMUL, "^triton_(poi|red|per|for)_"},
    {HINT_COLLECTIVE, "(?i)nccl|rccl|cross_device_reduce"},

    /* Convolutions and attention, and the steps before and after a quantised or grouped GEMM. */
    {HINT_NO_MATMUL, "(?i)implicit|igemm_|cudnn|miopen|convol|conv(_|[123]d)|fprop|[dw]grad(?!_gemm)"},
    {HINT_NO_MATMUL, "(?i)flash(?!infer)|fmha|attention|attn"},
    {HINT_NO_MATMUL, "repack|finalize_matmul"},

    /* FBGEMM is mostly embedding tables, and a namespace such as deep_gemm:: also holds transposes. A GEMM
     * that is fused with a collective is still compute, so these come before the remaining collectives. */
    {HINT_MATMUL, "(?i)(?<!fb)gemm(?!::)|matmul|cijk_|nvjet|cublaslt|marlin|fused_moe_kernel"},
    {HINT_MATMUL, "(?<![A-Za-z])(add|badd|addb|b)?mm(?![A-Za-z])"},

    /* Expert-parallel exchanges: DeepEP, which works out its layout locally, MORI, pplx and TensorRT-LLM. */
    {HINT_NONE, "get_dispatch_layout"},
    {HINT_COLLECTIVE, "internode|intranode|(deep|hybrid)_ep|Ep(Dispatch|Combine)"},
    {HINT_COLLECTIVE, "::(dispatch|combine)Kernel<|(?i:a2a_?(dispatch|combine))"},

    /* Other libraries' own collectives. The look-behind keeps out such words as "smallreduce". */
    {HINT_COLLECTIVE, "nvshmem|mscclpp|quickreduce|userbuffers_"},
    {HINT_COLLECTIVE, "(?<![A-Za-z])(all_?(reduce|gather|to_?all)|reduce_?scatter)"},
    {HINT_COLLECTIVE, "All(Reduce|Gather|[Tt]o[Aa]ll)|ReduceScatter"},
};

struct name_rules name_rules_compile(struct arena *arena) {
    struct name_rules rules = {0};
    for (size_t i = 0; i < COUNT_OF(rule_texts); i++) {
        struct name_rule rule = {.hint = rule_texts[i].hint};
        if (pattern_compile(arena, &rule.pattern, rule_texts[i].pattern, &(struct error){0}))
            abort(); /* only if a pattern above is malformed */
        LIST_PUSH(arena, &rules, rule);
    }
    return rules;
}

enum name_hint name_hint_of(const struct name_rules *rules, const char *name) {
    struct error unused; /* these patterns have no repeats, so no search reaches a limit */
    EACH (rule, rules)
        if (pattern_search(rule->pattern, name, &unused) > 0)
            return rule->hint;
    return HINT_NONE;
}

bool name_is_host_collective(const char *operator_name) {
    return text_starts_with(operator_name, "gloo:") || text_starts_with(operator_name, "mpi:");
}

bool name_starts_kernels(const char *launch_name) {
    return strstr(launch_name, "Launch") && strstr(launch_name, "Kernel");
}

bool name_is_graph_launch(const char *launch_name) {
    return strstr(launch_name, "GraphLaunch") != NULL;
}
