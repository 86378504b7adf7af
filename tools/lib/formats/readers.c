#include "formats/readers.h"

#include <string.h>

const struct reader *const readers[] = {
    &rows_reader,
    &csv_reader,
    &google_benchmark_reader,
    &nvbench_reader,
    &pytest_benchmark_reader,
    &hyperfine_reader,
    &helionbench_reader,
    &tritonbench_reader,
    &liger_reader,
    &flashinfer_reader,
    &fla_reader,
    &cutlass_reader,
    &ncu_reader,
    &nccl_tests_reader,
    &llama_bench_reader,
    &vllm_reader,
    &pytorch_v3_reader,
    &bencher_reader,
    &triton_reader,
    &megatron_reader,
    &superbench_reader,
    &action_benchmark_reader,
    &cuda_resources_reader, /* after the rest, as a benchmark's log may show its compiler's lines too */
    &text_reader,
    &table_reader,
    &json_reader,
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

/* With no format, logs and notes are left alone. */
bool format_takes_file(const char *format, const char *name) {
    const struct reader *reader = reader_named(format);
    struct arena scratch = {0};
    char *endings = arena_copy(&scratch, reader ? reader->file_endings : ".json .jsonl .csv");
    bool takes = false;
    for (const char *ending; (ending = strsep(&endings, " "));)
        takes |=
            text_ends_with(name, ending) || text_ends_with(name, arena_printf(&scratch, "%s.gz", ending));
    arena_free(&scratch);
    return takes;
}
