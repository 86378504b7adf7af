#include "model/record_files.h"

#include "base/lines.h"
#include "base/map.h"

static const struct format store_format = {"kernlap-store", 1};
static const struct schema no_fields = {0};

const char *const record_file_names[RECORD_FILES] = {"run.json", "units.jsonl", "rows.jsonl"};

#define RECORD kept_gate
static const struct field gate_fields[] = {
    FIELD("units", TEXT, REQUIRED, units),
    FIELD("report", JSON, REQUIRED, report),
};
static const struct schema gate_schema = SCHEMA(gate_fields);
#undef RECORD

#define RECORD record
static const struct field run_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, run, &run_info_schema),
    FIELD("release", TEXT, OPTIONAL, release),
    FIELD_OF("jobs", LIST, OPTIONAL, jobs, &job_schema),
    FIELD_OF("gates", LIST, OPTIONAL, gates, &gate_schema),
};
static const struct schema run_schema = SCHEMA(run_fields);
#undef RECORD

struct stored_row {
    struct row row;
    const char *from; /* the id of the unit that wrote it; NULL if it was imported */
};

#define RECORD stored_row
static const struct field stored_row_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, row, &row_schema),
    FIELD("from", TEXT, OPTIONAL, from),
};
static const struct schema stored_row_schema = SCHEMA(stored_row_fields);

static void write_rows(struct text *file, const struct rows *rows, const char *from) {
    EACH (row, rows)
        codec_write(file, NULL, &stored_row_schema, &(struct stored_row){*row, from}, ONE_LINE);
}

void record_files_write(struct arena *arena, struct text files[RECORD_FILES], const struct record *record) {
    for (int i = 0; i < RECORD_FILES; i++)
        files[i] = (struct text){.arena = arena};
    codec_write(&files[RECORD_RUN], NULL, &run_schema, record, INDENTED);
    EACH (outcome, &record->outcomes) {
        codec_write(&files[RECORD_UNITS], NULL, &outcome_schema, outcome, ONE_LINE);
        write_rows(&files[RECORD_ROWS], &outcome->attempt.rows, outcome->unit.id);
    }
    write_rows(&files[RECORD_ROWS], &record->imported, NULL);
}

struct reader {
    struct arena *arena;
    struct record *record;
    struct map outcomes;
};

static int take_unit(void *context, const struct line *line, struct error *err) {
    struct reader *reader = context;
    struct outcome outcome = {0};
    if (codec_read(reader->arena, NULL, &outcome_schema, &outcome, line->bytes, line->length, err))
        return -1;
    LIST_PUSH(reader->arena, &reader->record->outcomes, outcome);
    return 0;
}

static int take_row(void *context, const struct line *line, struct error *err) {
    struct reader *reader = context;
    struct stored_row stored = {0};
    if (codec_read(reader->arena, NULL, &stored_row_schema, &stored, line->bytes, line->length, err))
        return -1;
    if (!stored.row.name)
        return fail_input(err, "\"row\" is missing");
    struct outcome *outcome =
        stored.from ? map_get(&reader->outcomes, unit_on_node(reader->arena, stored.from, stored.row.node))
                    : NULL;
    LIST_PUSH(reader->arena, outcome ? &outcome->attempt.rows : &reader->record->imported, stored.row);
    return 0;
}

static int read_lines(struct reader *reader, const struct text *files, int file, line_visitor *take,
                      struct error *err) {
    return lines_of_bytes(record_file_names[file], text_string(&files[file]), files[file].length, take,
                          reader, err);
}

int record_files_read(struct arena *arena, struct record *record, const struct text files[RECORD_FILES],
                      struct error *err) {
    struct reader reader = {arena, record, {.arena = arena}};
    *record = (struct record){0};
    if (codec_read(arena, NULL, &run_schema, record, text_string(&files[RECORD_RUN]),
                   files[RECORD_RUN].length, err))
        return fail_within(err, "%s", record_file_names[RECORD_RUN]);
    if (read_lines(&reader, files, RECORD_UNITS, take_unit, err))
        return -1;
    EACH (outcome, &record->outcomes)
        map_add(&reader.outcomes, unit_on_node(arena, outcome->unit.id, outcome->node), outcome);
    return read_lines(&reader, files, RECORD_ROWS, take_row, err);
}

struct text record_files_format(struct arena *arena) {
    struct text file = {.arena = arena};
    codec_write(&file, &store_format, &no_fields, NULL, ONE_LINE);
    return file;
}

int record_files_check_format(const struct text *file, struct error *err) {
    return codec_read(file->arena, &store_format, &no_fields, NULL, text_string(file), file->length, err);
}
