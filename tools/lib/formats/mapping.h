/* How the records of any text, table or JSON become rows. A user gives a mapping in options, and a preset is
 * one that has a name. In a template, {NAME} stands for the text of that field. */
#ifndef KERNLAP_FORMATS_MAPPING_H
#define KERNLAP_FORMATS_MAPPING_H

#include "formats/fields.h"
#include "formats/reading.h"

enum mapping_source { FROM_TEXT = 1, FROM_TABLE = 2, FROM_JSON = 4 };

/* A field that holds a measurement. The rest are templates, and the last two may be NULL. */
struct value_rule {
    const char *field, *metric, *unit, *better;
};

/* A record has this status if the pattern is found in that field. */
struct status_rule {
    const char *field, *pattern;
    enum status status;
};

/* What is known of a metric that the file names itself. The unit is for a value that has none. */
struct metric_rule {
    const char *name, *metric, *unit;
};

/* What becomes of several values for one series. */
enum repeats {
    REPEATS_NUMBERED, /* they may be different cases, and each gets a param that says which it is */
    REPEATS_POOLED,   /* they are samples */
    REPEATS_CHECKED,  /* they are samples, unless they are too far apart; then the row fails */
};

/* Each list is ended by NULL or by a zeroed item. Only `sources` and `values` must be there. */
struct mapping {
    unsigned sources; /* of enum mapping_source */

    /* How a preset's file is recognised: by all of these that it has. */
    const char *const *required; /* columns of the header, or keys as in "results.median_ms" */
    const char *signature;       /* a pattern that is found in a text or a table */
    bool (*is_document)(json_t *document);

    /* The other columns of a preset that have capitals. In a header that was retyped, the rest lose theirs.
     */
    const char *const *capitalised;

    /* Where the records are. */
    const char *const *patterns;
    const char *noise;     /* a pattern for another program's message; only its group `kept` stays */
    const char *records;   /* keys that lead to them; a {NAME} takes every key, as that field */
    bool has_ragged_lines; /* a table's line may lack its last cells, or have separators in the very last */
    bool has_unit_line;    /* a table's first line gives the fields UNIT_OF "COLUMN" */

    /* A pattern for the names of fields, where a record holds several cases. Those whose other groups are
     * alike form a record of their own, in which the group `field` names them, or else they are "value". */
    const char *split;

    /* Does what is particular to one tool. Returns false for a record that is no result. */
    bool (*adjust)(struct fields *record);

    /* What a record becomes. */
    const char *name, *device;          /* templates */
    const char *fallback_name;          /* in place of the file's name */
    const char *params;                 /* a pattern for their fields' names; the group `param` renames one */
    const struct value_rule *values;    /* the first that a row has is gated */
    const struct metric_rule *metrics;  /* these come first, in this order */
    const struct status_rule *statuses; /* the first that fits counts */
    double (*rescale)(const char **unit); /* replaces a unit, and returns the factor for its values */
    enum repeats repeats;
    bool is_users; /* nothing is known of the file's writer, so nothing odd may be passed over */
};

#define UNIT_OF "unit of "

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define VALUES(...) ((const struct value_rule[]){__VA_ARGS__, {0}})
#define METRICS(...) ((const struct metric_rule[]){__VA_ARGS__, {0}})
#define STATUSES(...) ((const struct status_rule[]){__VA_ARGS__, {0}})
#define MAPPINGS(...) ((const struct mapping[]){__VA_ARGS__, {0}})

/* Makes the mapping that the options give for this source. Fails if they are not enough, or do not agree. */
int mapping_from_options(struct arena *arena, struct mapping *mapping, enum mapping_source source,
                         const struct read_options *options, struct error *err);

/* The fields that a mapping and the options name, but for its params. */
struct strings mapping_fields(struct arena *arena, const struct mapping *mapping,
                              const struct read_options *options);

/* These visit a file's records. Their errors start with the file's name. */

/* It fails, and shows the nearest lines, if no pattern with a value matches. */
int records_of_text(struct reading *reading, const struct mapping *mapping, const char *text,
                    fields_visitor *visit, void *context, struct error *err);

/* Returns 1 if the text has such a table, 0 if it has none, or -1. With no visitor it only looks. */
int records_of_table(struct reading *reading, const struct mapping *mapping, const char *text,
                     fields_visitor *visit, void *context, struct error *err);

int records_of_json(struct reading *reading, const struct mapping *mapping, const json_t *document,
                    fields_visitor *visit, void *context, struct error *err);

/* Whether the document has the mapping's required keys. In an array, the first item stands for all. */
bool json_has_required(const struct mapping *mapping, const json_t *document);

/* Gathers records, and adds their rows to the reading once it has them all. */
struct mapper;

int mapper_start(struct mapper **started, struct reading *reading, const struct mapping *mapping,
                 struct error *err);
int mapper_take(void *context, struct fields *record, struct error *err); /* a visitor, of the mapper */
int mapper_finish(struct mapper *mapper, struct error *err);

#endif
