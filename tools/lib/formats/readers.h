/* The table of formats that can be read. */
#ifndef KERNLAP_FORMATS_READERS_H
#define KERNLAP_FORMATS_READERS_H

#include "base/lines.h"

struct csv_table;
struct json_t;
struct mapping;
struct reading;

/* A table gives a reader's first members in order, and leaves out those of the rest that it has no use for.
 */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

struct reader {
    const char *name;
    const char *file_endings; /* by which its files are picked from a folder, with spaces between */
    bool names_are_ours;      /* its rows are called what a suite would call them */

    /* A preset has only its mappings, which end with a zeroed one. The user's mapping has only its source. */
    const struct mapping *mappings;
    unsigned users_source;

    /* Other JSON formats have these, */
    bool (*is_document)(struct json_t *document);
    int (*read_document)(struct reading *reading, struct json_t *document, struct error *err);

    /* CSV formats these, where finding the table sets it up for reading, */
    bool (*find_table)(struct reading *reading, struct csv_table *table);
    int (*read_table)(struct reading *reading, struct csv_table *table, struct error *err);

    /* and printed ones these. The errors start with the file's name. */
    bool (*is_text)(const char *text);
    int (*read_text)(struct reading *reading, const char *text, struct error *err);
};

extern const struct reader rows_reader, csv_reader, google_benchmark_reader, nvbench_reader,
    pytest_benchmark_reader, hyperfine_reader, triton_reader, helionbench_reader, megatron_reader,
    superbench_reader, action_benchmark_reader, tritonbench_reader, liger_reader, flashinfer_reader,
    fla_reader, cutlass_reader, ncu_reader, nccl_tests_reader, llama_bench_reader, vllm_reader,
    bencher_reader, pytorch_v3_reader, cuda_resources_reader, text_reader, table_reader, json_reader;

/* In the order in which they are tried, and ended by NULL. */
extern const struct reader *const readers[];

/* NULL if there is none. */
const struct reader *reader_named(const char *name);
struct strings reader_names(struct arena *arena);

/* Whether a file in a folder is one to read, by its name. `format` may be NULL. */
bool format_takes_file(const char *format, const char *name);

/* The line visitor for a rows file. Its context is the struct reading. */
int rows_read_line(void *reading, const struct line *line, struct error *err);

/* Google Benchmark can write what is not JSON: a counter called "threads" or "iterations" beside its own key
 * of that name, and in 2016 a bare "2%". Returns the text with those mended. Empty if it has neither. */
struct text google_mended(struct reading *reading, const char *json);

#endif
