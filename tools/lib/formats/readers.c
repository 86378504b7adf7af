#include "formats/readers.h"

const struct reader *const readers[] = {
    &rows_reader,
    &csv_reader,
    &google_benchmark_reader,
    &nvbench_reader,
    &pytest_benchmark_reader,
    &hyperfine_reader,
    &triton_reader,
    &helionbench_reader,
    &megatron_reader,
    &superbench_reader,
    &action_benchmark_reader,
    NULL,
};

const struct reader *reader_named(const char *name) {
    const struct reader *const *reader = readers;
    while (*reader && !text_equal((*reader)->name, name))
        reader++;
    return *reader;
}

struct strings reader_names(struct arena *arena) {
    struct strings names = {0};
    for (const struct reader *const *reader = readers; *reader; reader++)
        LIST_PUSH(arena, &names, (*reader)->name);
    return names;
}
