/* One file while it is read: what a reader knows of it, and where the reader puts its rows. */
#ifndef KERNLAP_FORMATS_READING_H
#define KERNLAP_FORMATS_READING_H

#include "formats/formats.h"

/* The param that tells apart the second and later results to which a file gives one name. */
#define REPEAT_PARAM "repeat"

struct reading {
    struct arena *arena; /* freed when the file has been read */
    const char *name;
    const struct read_options *options;
    struct run_info run; /* of the rows added next; a reader sets what its file says */

    struct directions directions; /* from the options */
    /* The first metrics that got the general direction: one against its unit, and one that is no time or
     * rate. */
    const char *overruled_metric, *other_metric;

    size_t file_bytes, row_bytes; /* of text, so far */
    size_t crowded_line;          /* one that has too many cells to be tried as a header; else 0 */

    row_visitor *visit;
    void *context;
    struct filter_state filtered;
    struct map series_counts, warned;
    struct strings warnings;
};

/* Adds a row of the current run. Its direction is that of the options, else its own, else its unit's. A time
 * or rate that cannot be a measurement makes it `failed`. Addresses are taken out of its name and params. */
int reading_add(struct reading *reading, const struct row *row, struct error *err);

/* Adds another metric of the row: the same name, params, place and status. */
int reading_add_metric(struct reading *reading, const struct row *row, const char *metric, double value,
                       const char *unit, struct error *err);

/* Adds the row without a value. */
int reading_add_unmeasured(struct reading *reading, const struct row *row, enum status status,
                           const char *reason, struct error *err);

/* For our own formats, whose lines name their run, and may repeat a series. */
int reading_add_line(struct reading *reading, struct row_line *line, size_t line_number, struct error *err);

/* A file may name once what each of its rows repeats. This fails when the rows have outgrown it by far.
 * Adding a row counts it; a reader that works on rows before it adds them must count them too. */
int reading_count(struct reading *reading, const struct row *row, struct error *err);

/* The file's name without its folder and ending, or `nameless` for standard input. */
const char *reading_file_stem(const struct reading *reading, const char *nameless);

/* Sets the run's date, unless `text` is NULL. One that cannot be read costs only the date, with a warning. */
void reading_set_date(struct reading *reading, const char *text);

/* Only the first warning with this format is kept: a fault of a file tends to be on all its rows. */
void reading_warn(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);

struct samples {
    LIST_OF(double);
};

/* Sets the value unless it is known. One sample gives no quartiles, which would claim that it has no noise.
 */
void row_take_samples(struct row *row, struct samples *samples);

#endif
