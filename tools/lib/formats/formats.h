/* Reads results in any format that kernlap knows, however the file was saved. docs/reference/other-tools.md
 * says what each format becomes. */
#ifndef KERNLAP_FORMATS_FORMATS_H
#define KERNLAP_FORMATS_FORMATS_H

#include "formats/decode.h"
#include "formats/read_options.h"
#include "model/record.h"
#include "model/row_table.h"

/* For every format but rows, which is read a line at a time. */
enum { LARGEST_DOCUMENT = 256 << 20 };

/* Start with a zeroed one. */
struct read_report {
    const char *format; /* of the last file read */
    struct read_options
        proposal;            /* a mapping to try, if that file is in no known format; else it has no values */
    struct strings warnings; /* each names its file; the caller shows them */
};

/* Appends the file's rows in its own order, so that a row's gated metric comes first. `options` may be NULL.
 * A file that is empty, cut short or unknown is bad input, and the error names it. The path "-" is standard
 * input. */
int formats_read(struct arena *arena, struct row_table *rows, const char *path,
                 const struct read_options *options, struct read_report *report, struct error *err);

/* The same, grouped into runs as they first appear: by `run` and `commit`, or else by `date` and `commit`.
 * Each gets an id and a date, and holds its rows in `imported`. Two values for a series in a run are refused.
 */
int formats_read_runs(struct arena *arena, struct records *runs, const char *path,
                      const struct read_options *options, struct read_report *report, struct error *err);

/* The line lives only during the visit. `line_number` is 0 where the format has no lines. */
typedef int row_visitor(void *context, const struct row_line *line, size_t line_number, struct error *err);

/* What both are built on. Rows may have been visited before it fails. */
int formats_visit(struct arena *arena, const struct source *source, const struct read_options *options,
                  row_visitor *visit, void *context, struct read_report *report, struct error *err);

#endif
