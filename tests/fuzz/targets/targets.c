#include "targets.h"

#include <stdio.h>

#include "formats/readers.h"

/* Besides these, each of the readers is a target. */
static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"recognition", fuzz_reader},
    {"decoding", fuzz_decoding},
    {"suite", fuzz_suite},
    {"golden", fuzz_golden},
    {"waivers", fuzz_waivers},
    {"rules", fuzz_rules},
    {"result-lines", fuzz_result_lines},
    {"plan", fuzz_plan},
    {"journal", fuzz_journal},
    {"store", fuzz_store},
    {"quantities", fuzz_quantities},
    {"strings", fuzz_text},
    {"masking", fuzz_masking},
    {"options", fuzz_options},
    {"url", fuzz_url},
    {"event", fuzz_event},
    {"comment", fuzz_comment},
    {"trace", fuzz_trace},
    {"trace-event", fuzz_trace_event},
    {"aorta", fuzz_aorta},
    {"completion", fuzz_completion},
    {"prompts", fuzz_prompts},
    {"http-request", fuzz_http_request},
    {"npy", fuzz_npy},
    {"shape", fuzz_shape},
    {"gemm-shape", fuzz_gemm_shape},
    {"ragged", fuzz_ragged},
};

fuzz_target *target_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (text_equal(targets[i].name, name))
            return targets[i].run;
    return reader_named(name) ? fuzz_reader : NULL;
}

void targets_print(void) {
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        puts(targets[i].name);
    for (const struct reader *const *reader = readers; *reader; reader++)
        puts((*reader)->name);
}
