/* One metric of one row: a result line, a line of a rows file, or a line in the store. */
#ifndef KERNLAP_MODEL_ROW_H
#define KERNLAP_MODEL_ROW_H

#include "base/pairs.h"
#include "model/measure_unit.h"
#include "model/run_info.h"
#include "model/status.h"
#include "model/unit_scale.h"

/* Names the variant in a row that several variants have. */
#define SHARED_ROW_PARAM "by_variant"

struct row {
    const char *suite, *platform, *node, *name;
    struct pairs params;
    const char *metric, *unit;
    struct number value; /* unknown for a row that was not measured */
    struct number q1, q3;
    struct number min, max; /* of its samples. Only a journal keeps them, for the test of pairs */
    int sample_count;
    enum direction better;
    enum status status;
    const char *reason, *device, *driver, *revision;
    /* Few rows have these two, and an import holds a million rows at once. Each may be NULL. */
    const struct pairs
        *export_labels;           /* what another tool's dashboard needs back; no part of the series' name */
    const struct pairs *versions; /* only in a rows file, or imported from one. Otherwise the job has them */
};

struct rows {
    LIST_OF(struct row);
};

extern const struct schema row_schema;

/* A row as benchmarks and rows files give it, with its samples and its run. */
struct row_line {
    struct row row;
    struct numbers samples;
    struct run_info run;
    struct slips slips;
};

/* Summarises the samples, checks that an `ok` row has a value, and fills in its metric, unit and direction.
 */
int row_complete(struct row_line *line, struct error *err);

/* The bytes of its names, params and reason. */
size_t row_text_length(const struct row *row);

/* Refuses a row that could be stored, but never read back. */
int row_check_size(const struct row *row, struct error *err);

/* Reads a result line, and fills in the defaults but for the row's name. The run's fields are passed over. */
int row_read_result(struct arena *arena, struct row_line *line, const char *json, size_t length,
                    struct error *err);

/* Reads a line of a rows file. */
int row_read(struct arena *arena, struct row_line *line, const char *json, size_t length, struct error *err);
void row_write(struct text *out, const struct row *row, const struct run_info *run);

/* Sets the count, the quartiles and the extremes, and the value unless it is known. Sorts the samples. */
void row_summarise(struct row *row, double *samples, size_t count);

/* Equal for rows of the same name and params in the same place, whatever their metric. */
const char *row_key(struct arena *arena, const struct row *row);

/* Equal for rows of one series. */
const char *row_series_key(struct arena *arena, const struct row *row);

/* The name that counts for this device. `same_device` leads to it from its other names. */
const char *device_name(const struct pairs *same_device, const char *device);

/* "kda shape=B2", for a person. */
const char *label_with_params(struct arena *arena, const char *name, const struct pairs *params);

#endif
