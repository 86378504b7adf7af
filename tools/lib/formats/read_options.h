/* What a person may say about a file that the file itself leaves open. */
#ifndef KERNLAP_FORMATS_READ_OPTIONS_H
#define KERNLAP_FORMATS_READ_OPTIONS_H

#include "base/options.h"
#include "formats/readers.h"
#include "formats/row_filter.h"

/* Each is NULL or empty unless it is given. */
struct read_options {
    const char *format;
    const char *unit;    /* for the values that have none */
    const char *better;  /* "lower" or "higher", or a list such as "hits=higher,spills=lower" */
    const char *decimal; /* "point" or "comma" */
    struct strings axis_columns;
    const char *plot_name; /* of rows that the file does not name, in place of the file's name */
    struct row_filter filter;

    /* A mapping. The last two also change a preset's. */
    struct strings patterns, values;
    const char *records, *incorrect;
    const char *name;
    struct strings params;

    /* For a file that a unit wrote. */
    const char *default_row; /* for result lines that name none */
    bool may_be_cut;         /* its writer died, so a table's last line counts only if it was finished */
};

/* Rows for the option table of a tool that reads files. `settings` has a member `read`.
 * FORMAT_OPTIONS are also the keys of a suite's `format-options`. */
/* clang-format off */
#define READ_OPTION(settings, name, value_name, kind, member, ...) \
    {name, value_name, OPTION_##kind, offsetof(struct settings, read.member), __VA_ARGS__}
#define FORMAT_OPTIONS(settings) \
    READ_OPTION(settings, "unit", "UNIT", TEXT, unit, "the unit of values that have none"), \
    READ_OPTION(settings, "better", "lower|higher", TEXT, better, "the direction, whatever the unit; METRIC=lower,... for some metrics", \
                .takes = TAKES_ANY_WORD, .choices = CHOICES("lower", "higher")), \
    READ_OPTION(settings, "decimal", "MARK", TEXT, decimal, "a CSV file's decimal mark", .choices = CHOICES("point", "comma")), \
    READ_OPTION(settings, "axis-columns", "A,B", NAMES, axis_columns, "the columns of a Triton table that are axes"), \
    READ_OPTION(settings, "plot-name", "NAME", TEXT, plot_name, "the row, where a file names none (default: the file's name)"), \
    READ_OPTION(settings, "pattern", "REGEX", REPEATED, patterns, "text: a line, with a named group for each field"), \
    READ_OPTION(settings, "value", "SPEC", REPEATED, values, "text, table, json: a number, as FIELD:METRIC:UNIT[:lower|higher]"), \
    READ_OPTION(settings, "name", "FIELD", TEXT, name, "the field that names the row"), \
    READ_OPTION(settings, "params", "A,B", NAMES, params, "the fields that are params"), \
    READ_OPTION(settings, "records", "KEY.KEY", TEXT, records, "json: the keys that lead to the records"), \
    READ_OPTION(settings, "incorrect", "FIELD=REGEX", TEXT, incorrect, "text, table, json: what marks a wrong answer")
#define READ_OPTIONS(settings) \
    READ_OPTION(settings, "from", "FORMAT", TEXT, format, "the file's format (default: recognised by content)", \
                .find_choices = reader_names), \
    FORMAT_OPTIONS(settings), \
    READ_OPTION(settings, "suite", "NAME", TEXT, filter.suite, "take only this suite's rows"), \
    READ_OPTION(settings, "platform", "NAME", TEXT, filter.platform, "take only this platform's rows"), \
    READ_OPTION(settings, "node", "NAME", TEXT, filter.node, "take only this node's rows"), \
    READ_OPTION(settings, "run", "ID", TEXT, filter.run, "take only this run's rows"), \
    READ_OPTION(settings, "as-suite", "NAME", TEXT, filter.as_suite, "put the rows in this suite"), \
    READ_OPTION(settings, "as-platform", "NAME", TEXT, filter.as_platform, "put the rows on this platform")
/* clang-format on */

/* Whether the format or any of FORMAT_OPTIONS is given. */
bool read_options_given(const struct read_options *options);

/* Checks that they agree with each other, and with the format. */
int read_options_check(struct arena *arena, const struct read_options *options, struct error *err);

/* Sets an option as a suite's `format-options` gives it. There, one that may be repeated is a plural. */
int read_options_set(struct arena *arena, struct read_options *options, const struct named_list *option,
                     struct error *err);

/* The format that is named, or else the one that a mapping's options imply. NULL if it must be recognised, or
 * if the file's start must tell a table from JSON. */
const struct reader *read_options_reader(const struct read_options *options);

/* `name` as a template: "op" is "{op}". */
const char *name_template(struct arena *arena, const struct read_options *options);

/* BETTER_UNKNOWN for any other word, and for NULL. */
enum direction direction_named(const char *word);

/* What `better` says. */
struct directions {
    enum direction general; /* of every metric that is not named */
    struct pairs by_metric;
};

/* `better` may be NULL. */
int directions_parse(struct arena *arena, struct directions *directions, const char *better,
                     struct error *err);

/* BETTER_UNKNOWN unless the metric is named. */
enum direction directions_of_metric(const struct directions *directions, const char *metric);

#endif
