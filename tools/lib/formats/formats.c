#include "formats/formats.h"

#include <string.h>

#include "formats/csv.h"
#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

#define BLANKS " \t\r\n"

enum { LONGEST_FIRST_LINE = 1 << 20 };

/* Gathers the text until its first line shows whether it is a rows file, which need not be gathered. */
struct intake {
    struct reading reading;
    const struct reader *reader; /* NULL until it is known */
    enum { WAITING, STREAMING, GATHERING } state;
    struct text text;
    struct line_splitter lines;
};

static bool is_line_of_rows(const char *line, size_t length) {
    struct arena scratch = {0};
    struct text clean = codec_without_nan(&scratch, line, length);
    json_t *object = json_loadb(text_string(&clean), clean.length, JSON_DECODE_INT_AS_REAL, NULL);
    bool is_row = json_is_object(object) && rows_reader.is_document(object);
    json_decref(object);
    arena_free(&scratch);
    return is_row;
}

static int decide(struct intake *intake, struct error *err) {
    const char *line = intake->text.bytes + strspn(intake->text.bytes, BLANKS), *end = strchr(line, '\n');
    if (!end && intake->text.length <= LONGEST_FIRST_LINE)
        return 0;
    bool may_be_rows = !intake->reader || intake->reader == &rows_reader;
    intake->state = end && may_be_rows && is_line_of_rows(line, (size_t)(end - line)) ? STREAMING : GATHERING;
    if (intake->state == GATHERING)
        return 0;
    intake->reader = &rows_reader;
    return lines_feed(&intake->lines, intake->text.bytes, intake->text.length, err);
}

static int take_piece(void *context, const char *bytes, size_t length, struct error *err) {
    struct intake *intake = context;
    intake->reading.file_bytes += length;
    if (intake->state == STREAMING)
        return lines_feed(&intake->lines, bytes, length, err);
    if (intake->text.length + length > LARGEST_DOCUMENT)
        return fail_input(err, "%s: is larger than the limit of %d MiB, which only a rows file may pass",
                          intake->reading.name, LARGEST_DOCUMENT >> 20);
    text_add_bulk(&intake->text, bytes, length);
    return intake->state == WAITING ? decide(intake, err) : 0;
}

static int refuse_unknown(struct intake *intake, const char *what, struct error *err) {
    struct strings names = reader_names(intake->reading.arena);
    return fail_input(err, "%s: is %s; --from takes %s", intake->reading.name, what,
                      strings_join(intake->reading.arena, &names, ", "));
}

static int read_document(struct intake *intake, json_t *document, struct error *err) {
    const struct reader *const *found = readers;
    while (*found && !((*found)->is_document && (*found)->is_document(document)))
        found++;
    intake->reader = intake->reader ? intake->reader : *found;
    if (!intake->reader && json_is_array(document) && !json_array_size(document))
        return 0;
    if (!intake->reader)
        return refuse_unknown(intake, "JSON, but in no known format", err);
    if (*found && *found != intake->reader && !intake->reader->is_document(document))
        return fail_input(err, "%s: holds %s, not %s", intake->reading.name, (*found)->name,
                          intake->reader->name);
    intake->reading.run = (struct run_info){0};
    if (intake->reader->read_document(&intake->reading, document, err))
        return fail_within(err, "%s", intake->reading.name);
    return 0;
}

/* A key that stands twice is refused, unless it is one of Google Benchmark's counters. */
static int parse_documents(json_t **documents, struct intake *intake, struct error *err) {
    if (documents_parse(documents, intake->reading.name, intake->text.bytes, intake->text.length, err) == 0)
        return 0;
    struct text renamed = google_counters_renamed(intake->reading.arena, intake->text.bytes);
    if (!renamed.length)
        return -1;
    json_decref(*documents);
    return documents_parse(documents, intake->reading.name, renamed.bytes, renamed.length, err);
}

static int read_documents(struct intake *intake, struct error *err) {
    json_t *documents;
    int result = parse_documents(&documents, intake, err);
    for (size_t i = 0; result == 0 && i < json_array_size(documents); i++)
        result = read_document(intake, json_array_get(documents, i), err);
    json_decref(documents);
    return result;
}

static int read_table(struct intake *intake, struct error *err) {
    struct reading *reading = &intake->reading;
    if (reading->options->may_be_cut)
        while (intake->text.length && intake->text.bytes[intake->text.length - 1] != '\n')
            intake->text.bytes[--intake->text.length] = '\0';
    for (const struct reader *const *reader = readers; *reader; reader++) {
        struct csv_table table = {.reading = reading, .text = intake->text.bytes};
        if (!(*reader)->find_table || (intake->reader && intake->reader != *reader) ||
            !(*reader)->find_table(reading, &table))
            continue;
        intake->reader = *reader;
        if ((*reader)->read_table(reading, &table, err))
            return fail_within(err, "%s:%zu", reading->name, table.record_line);
        return 0;
    }
    if (reading->crowded_line)
        return fail_input(err, "%s:%zu: has more than %d columns", reading->name, reading->crowded_line,
                          MOST_COLUMNS);
    if (intake->reader)
        return fail_input(err, "%s: has no header of a %s table in its first %d lines, with rows below it",
                          reading->name, intake->reader->name, MOST_TITLE_LINES);
    return refuse_unknown(intake, "in no format that can be recognised", err);
}

static int read_gathered(struct intake *intake, struct error *err) {
    if (!intake->text.bytes || !intake->text.bytes[strspn(intake->text.bytes, BLANKS)])
        return fail_input(err, "%s: is empty", intake->reading.name);
    bool json = intake->reader ? intake->reader->read_document != NULL : documents_start(intake->text.bytes);
    return json ? read_documents(intake, err) : read_table(intake, err);
}

static int read_source(struct intake *intake, const struct source *source, struct error *err) {
    int result = decode_file(source, take_piece, intake, err);
    if (lines_finish(&intake->lines, result, err) ||
        (intake->state != STREAMING && read_gathered(intake, err)))
        return -1;
    if (!intake->reading.filtered.offered)
        return fail_input(err, "%s: holds no rows", source->name);
    return row_filter_finish(&intake->reading.filtered, err) ? fail_within(err, "%s", source->name) : 0;
}

int formats_visit(struct arena *arena, const struct source *source, const struct read_options *options,
                  row_visitor *visit, void *context, struct read_report *report, struct error *err) {
    static const struct read_options none = {0};
    options = options ? options : &none;
    if (read_options_check(arena, options, err))
        return -1;
    struct arena scratch = {0}, line_room = {0};
    struct intake intake = {
        .reading = {.arena = &scratch,
                    .name = source->name,
                    .options = options,
                    .visit = visit,
                    .context = context,
                    .filtered.arena = &scratch,
                    .series_counts.arena = &scratch,
                    .warned.arena = &scratch},
        .reader = reader_named(options->format),
        .text.arena = &scratch,
        .lines = {source->name, rows_read_line, &intake.reading, 0, {.arena = &line_room}},
    };
    int result = directions_parse(&scratch, &intake.reading.directions, options->better, err);
    if (result == 0)
        result = read_source(&intake, source, err);
    report->format = intake.reader ? intake.reader->name : NULL;
    EACH (warning, &intake.reading.warnings)
        LIST_PUSH(arena, &report->warnings, arena_printf(arena, "%s: %s", source->name, *warning));
    arena_free(&scratch);
    return result;
}

struct filling {
    struct arena *arena;
    struct row_table *table;
};

static int add_to_table(void *context, const struct row_line *line, size_t line_number, struct error *err) {
    (void)line_number, (void)err;
    const struct filling *filling = context;
    row_table_add(filling->arena, filling->table, &line->row, &line->run);
    return 0;
}

int formats_read(struct arena *arena, struct row_table *rows, const char *path,
                 const struct read_options *options, struct read_report *report, struct error *err) {
    return formats_visit(arena, &(struct source){.path = path, .name = path}, options, add_to_table,
                         &(struct filling){arena, rows}, report, err);
}
