/* What libFuzzer calls. $KERNLAP_FUZZ_TARGET names the target. */
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>

#include "trial.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *target;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    trial_keep_stderr();
    json_object_seed(1);
    target = getenv("KERNLAP_FUZZ_TARGET");
    REQUIRE_THAT(target_named(target),
                 "set $KERNLAP_FUZZ_TARGET to the name of a folder in tests/fuzz/seeds");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    trial_run(target, (const char *)data, size);
    return 0;
}
