/* The table of formats that can be read. */
#ifndef KERNLAP_FORMATS_READERS_H
#define KERNLAP_FORMATS_READERS_H

#include "base/lines.h"

struct csv_table;
struct json_t;
struct reading;

struct reader {
    const char *name;
    const char *file_ending; /* by which its files are picked from a folder */
    bool names_are_ours;     /* its rows are called what a suite would call them */

    /* A JSON format has these, */
    bool (*is_document)(struct json_t *document);
    int (*read_document)(struct reading *reading, struct json_t *document, struct error *err);

    /* and a CSV format these. Finding the table sets it up for reading. */
    bool (*find_table)(struct reading *reading, struct csv_table *table);
    int (*read_table)(struct reading *reading, struct csv_table *table, struct error *err);
};

extern const struct reader rows_reader, csv_reader, google_benchmark_reader, nvbench_reader,
    pytest_benchmark_reader, hyperfine_reader, triton_reader, helionbench_reader, megatron_reader,
    superbench_reader, action_benchmark_reader;

/* In the order in which they are tried, and ended by NULL. */
extern const struct reader *const readers[];

/* NULL if there is none. */
const struct reader *reader_named(const char *name);
struct strings reader_names(struct arena *arena);

/* The line visitor for a rows file. Its context is the struct reading. */
int rows_read_line(void *reading, const struct line *line, struct error *err);

/* Google Benchmark prints a counter called "threads" or "iterations" beside its own key of that name.
 * Returns the JSON with "_counter" after each such counter's name. Empty if it has none. */
struct text google_counters_renamed(struct arena *arena, const char *json);

#endif
