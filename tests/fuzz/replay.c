/* fuzz-replay TARGET FILE... gives each file to a target, with no need of libFuzzer. Alone, it lists the
 * targets. */
#include <stdint.h>
#include <stdio.h>

#include "base/file.h"
#include "targets/targets.h"

int main(int argc, char **argv) {
    if (argc == 1)
        targets_print();
    for (int i = 2; i < argc; i++) {
        struct text input = {.arena = &(struct arena){0}};
        struct error err;
        REQUIRE_THAT(file_read(&input, argv[i], INT32_MAX, &err) == 0, err.message);
        fprintf(stderr, "replaying %s\n", argv[i]);
        trial_run(argv[1], input.bytes, input.length);
        arena_free(input.arena);
    }
    return 0;
}
