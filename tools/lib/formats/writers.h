/* The table of formats that can be written. */
#ifndef KERNLAP_FORMATS_WRITERS_H
#define KERNLAP_FORMATS_WRITERS_H

#include <stdio.h>

#include "model/row_table.h"

struct writing {
    struct arena *arena;
    const struct row_table *rows;
    const struct row_table *baseline; /* what speed-ups are measured against; may be empty */
    const char *title;                /* of the benchmark; NULL for the default */
    struct pairs extra_info;
    FILE *out;
    struct strings warnings;
};

struct writer {
    const char *name;
    bool holds_one_run;
    bool takes_title, takes_baseline;                         /* a title comes with extra_info */
    int (*write)(struct writing *writing, struct error *err); /* if it fails, it has printed nothing */
};

/* What a record's "benchmark" says: the row's export labels, unless --title and --extra-info say otherwise.
 */
struct benchmark_labels {
    const char *title; /* may be NULL */
    struct pairs extra_info;
};

struct benchmark_labels writing_labels(struct arena *arena, const struct writing *writing,
                                       const struct row *row);

extern const struct writer rows_writer, csv_writer, helionbench_writer, pytorch_v3_writer;

/* These are in the same order, and the default is first. */
extern const struct writer *const writers[];
struct strings writer_names(struct arena *arena);

#endif
