#include "gate/files.h"

#include <string.h>

#include "base/draft.h"
#include "base/program.h"
#include "base/quantity.h"
#include "formats/decode.h"
#include "formats/document.h"
#include "formats/formats.h"
#include "gate/run_file.h"

static const struct format golden_format = {"kernlap-golden", 1};

#define RECORD leeway
static const struct field leeway_fields[] = {
    FIELD("tolerance", TEXT, OPTIONAL, worse),
    FIELD("upper_tolerance", TEXT, OPTIONAL, better),
};
static const struct schema leeway_schema = SCHEMA(leeway_fields);
#undef RECORD

#define RECORD golden_value
static const struct field value_fields[] = {
    FIELD("row", LABEL, REQUIRED, row.name),
    FIELD("params", PAIRS, OPTIONAL, row.params),
    FIELD("metric", TEXT, OPTIONAL, row.metric),
    FIELD("value", NUMBER, REQUIRED, row.value),
    FIELD("unit", TEXT, OPTIONAL, row.unit),
    FIELD_OF("better", CHOICE, OPTIONAL, row.better, direction_names),
    FIELD("variant", LABEL, OPTIONAL, variant),
    FIELD("in_rows", BOOL, OPTIONAL, in_rows),
    FIELD("revision", LABEL, OPTIONAL, row.revision),
    FIELD("device", LABEL, OPTIONAL, row.device),
    FIELD("driver", LABEL, OPTIONAL, row.driver),
    FIELD_OF("", INLINE, ALWAYS, leeway, &leeway_schema),
};
static const struct schema value_schema = SCHEMA(value_fields);
#undef RECORD

#define RECORD run_info
static const struct field source_fields[] = {
    FIELD("run", LABEL, OPTIONAL, id),        FIELD("date", DATE, OPTIONAL, date),
    FIELD("commit", LABEL, OPTIONAL, commit), FIELD("branch", LABEL, OPTIONAL, branch),
    FIELD("url", TEXT, OPTIONAL, url),
};
static const struct schema source_schema = SCHEMA(source_fields);
#undef RECORD

#define RECORD golden_set
static const struct field set_fields[] = {
    FIELD("platform", LABEL, OPTIONAL, platform),
    FIELD("suite", LABEL, OPTIONAL, suite),
    FIELD_OF("source", OBJECT, OPTIONAL, source, &source_schema),
    FIELD_OF("values", LIST, REQUIRED, values, &value_schema),
};
static const struct schema set_schema = SCHEMA(set_fields);
#undef RECORD

#define RECORD golden
static const struct field golden_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, leeway, &leeway_schema),
    FIELD_OF("platforms", LIST, REQUIRED, sets, &set_schema),
};
static const struct schema golden_schema = SCHEMA(golden_fields);

static int check_leeway(const struct leeway *leeway, struct error *err) {
    if (leeway->worse && percent_parse(&(double){0}, leeway->worse, err))
        return fail_within(err, "\"tolerance\"");
    return leeway->better && percent_parse(&(double){0}, leeway->better, err)
               ? fail_within(err, "\"upper_tolerance\"")
               : 0;
}

/* People edit this file, and may leave out what a result line may. */
static int complete(struct arena *arena, struct golden *golden, struct error *err) {
    struct map seen = {.arena = arena};
    EACH (set, &golden->sets)
        EACH (value, &set->values) {
            struct row_line line = {.row = value->row};
            line.row.suite = set->suite;
            line.row.platform = set->platform;
            if (row_complete(&line, err) || check_leeway(&value->leeway, err))
                return fail_within(err, "%s", row_label(arena, &line.row));
            if (!map_add(&seen, row_series_key(arena, &line.row), value))
                return fail_input(err, "%s has two values for %s", row_label(arena, &line.row),
                                  line.row.metric);
            value->row = line.row;
        }
    return check_leeway(&golden->leeway, err);
}

static int load_foreign(struct arena *arena, struct golden *golden, const char *path, struct error *err) {
    struct record record;
    if (run_file_read(arena, &record, path, NULL, err))
        return -1;
    EACH (row, &record.imported)
        if (!text_equal(row->node, record.imported.items[0].node))
            return fail_input(
                err, "%s holds several nodes; make one baseline of them with --fleet --update-golden", path);
    struct run_index index = run_index_of(arena, &record);
    golden_update(arena, golden, &index);
    golden->foreign = true;
    return 0;
}

int golden_load(struct arena *arena, struct golden *golden, const char *path, struct error *err) {
    struct text json = {.arena = arena};
    *golden = (struct golden){0};
    if (decode_whole_file(&json, path, LARGEST_DOCUMENT, err))
        return -1;
    if (!strstr(text_string(&json), codec_quote(arena, golden_format.name)))
        return load_foreign(arena, golden, path, err);
    if (documents_check_limits(path, json.bytes, err))
        return -1;
    struct strings strays;
    if (codec_check_keys(arena, &strays, &golden_schema, json.bytes, json.length, err))
        return fail_within(err, "%s", path);
    EACH (stray, &strays)
        say("warning: %s: %s", path, *stray);
    if (codec_read(arena, &golden_format, &golden_schema, golden, json.bytes, json.length, err) ||
        complete(arena, golden, err))
        return fail_within(err, "%s", path);
    return 0;
}

int golden_save(struct arena *arena, const struct golden *golden, const char *path, struct error *err) {
    struct text json = {.arena = arena};
    codec_write(&json, &golden_format, &golden_schema, golden, INDENTED);
    return file_replace(path, json.bytes, json.length, err);
}
