/* A target for each parser. Its seeds are in the folder of its name below tests/fuzz/seeds. */
#ifndef KERNLAP_FUZZ_TARGETS_H
#define KERNLAP_FUZZ_TARGETS_H

#include "../trial.h"

fuzz_target fuzz_reader, fuzz_decoding;
fuzz_target fuzz_suite, fuzz_golden, fuzz_waivers, fuzz_rules;
fuzz_target fuzz_result_lines, fuzz_plan, fuzz_journal, fuzz_store;
fuzz_target fuzz_quantities, fuzz_text, fuzz_masking, fuzz_options;
fuzz_target fuzz_url, fuzz_event, fuzz_comment;
fuzz_target fuzz_trace, fuzz_trace_event, fuzz_aorta;
fuzz_target fuzz_completion, fuzz_prompts, fuzz_http_request;
fuzz_target fuzz_npy, fuzz_shape, fuzz_gemm_shape, fuzz_ragged;

/* One name a line. */
void targets_print(void);

#endif
