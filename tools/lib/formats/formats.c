#include "formats/formats.h"

#include <string.h>

#include "formats/console.h"
#include "formats/csv.h"
#include "formats/document.h"
#include "formats/proposal.h"
#include "formats/raw_timings.h"
#include "formats/read_mapped.h"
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
    struct raw_timings_filter raw_timings;
    struct read_options proposal; /* for a file that was not recognised */
};

/* With a mapping, only a rows file that we wrote is still read as one: it may be the other side's. */
static bool is_line_of_rows(const char *line, size_t length, bool has_mapping) {
    struct arena scratch = {0};
    struct text clean = codec_without_nan(&scratch, line, length);
    json_t *object = json_loadb(text_string(&clean), clean.length, JSON_DECODE_INT_AS_REAL, NULL);
    bool is_row = json_is_object(object) && rows_reader.is_document(object);
    if (has_mapping)
        is_row &= member_exists(object, "row") && member_exists(object, "status");
    json_decref(object);
    arena_free(&scratch);
    return is_row;
}

static int decide(struct intake *intake, struct error *err) {
    const char *line = intake->text.bytes + strspn(intake->text.bytes, BLANKS), *end = strchr(line, '\n');
    if (!end && intake->text.length <= LONGEST_FIRST_LINE)
        return 0;
    bool may_be_rows = !intake->reader || intake->reader == &rows_reader;
    bool has_mapping = intake->reading.options->values.count > 0;
    bool is_rows = end && may_be_rows && is_line_of_rows(line, (size_t)(end - line), has_mapping);
    intake->state = is_rows ? STREAMING : GATHERING;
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
    if (intake->reading.options->values.count)
        text_add_bulk(&intake->text, bytes, length);
    else
        raw_timings_pass_over(&intake->raw_timings, &intake->text, bytes, length);
    return intake->state == WAITING ? decide(intake, err) : 0;
}

static int refuse_unknown(struct intake *intake, const char *what, const char *source, struct error *err) {
    const char *name = intake->reading.name;
    if (intake->proposal.values.count)
        return fail_input(err, "%s: is %s; try the mapping %s", name, what,
                          proposal_as_options(intake->reading.arena, &intake->proposal));
    return fail_input(
        err, "%s: is %s; name its format with --from, or map it with --from %s --value FIELD:METRIC:UNIT",
        name, what, source);
}

/* NULL unless the reader is a preset for JSON. */
static const struct mapping *json_mapping(const struct reader *reader) {
    for (const struct mapping *mapping = reader->mappings; mapping && mapping->sources; mapping++)
        if (mapping->sources & FROM_JSON)
            return mapping;
    return NULL;
}

static bool is_document_of(const struct reader *reader, json_t *document) {
    if (json_mapping(reader))
        return mapping_fits_document(json_mapping(reader), document);
    return reader->is_document && reader->is_document(document);
}

/* Sets the reader, unless the document is an empty array. One that is set already must not be plainly wrong.
 */
static int recognise_document(struct intake *intake, json_t *document, struct error *err) {
    if (intake->reader && is_document_of(intake->reader, document))
        return 0;
    const struct reader *const *found = readers;
    while (*found && !is_document_of(*found, document))
        found++;
    if (intake->reader && *found)
        return fail_input(err, "%s: holds %s, not %s", intake->reading.name, (*found)->name,
                          intake->reader->name);
    intake->reader = intake->reader ? intake->reader : *found;
    if (intake->reader || (json_is_array(document) && !json_array_size(document)))
        return 0;
    return 1;
}

static int read_recognised_documents(struct intake *intake, json_t *documents, struct error *err) {
    struct reading *reading = &intake->reading;
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        int unknown = recognise_document(intake, document, err);
        if (unknown > 0) {
            propose_for_json(reading, &intake->proposal,
                             json_array_size(documents) > 1 ? documents : document);
            return refuse_unknown(intake, "JSON, but in no known format", "json", err);
        }
        if (unknown < 0)
            return -1;
        reading->run = (struct run_info){0};
        if (intake->reader && intake->reader->read_document &&
            intake->reader->read_document(reading, document, err))
            return fail_within(err, "%s", reading->name);
    }
    const struct mapping *mapping = intake->reader ? json_mapping(intake->reader) : NULL;
    return mapping ? read_mapped_documents(reading, mapping, documents, err) : 0;
}

static int parse_documents(json_t **documents, struct intake *intake, struct error *err) {
    if (documents_parse(documents, intake->reading.name, intake->text.bytes, intake->text.length, err) == 0)
        return 0;
    struct text mended = google_mended(&intake->reading, intake->text.bytes);
    if (!mended.length)
        return -1;
    json_decref(*documents);
    return documents_parse(documents, intake->reading.name, mended.bytes, mended.length, err);
}

/* The text without colours, and without a last line that its writer did not live to finish. */
static const char *plain_text(struct intake *intake) {
    if (intake->reading.options->may_be_cut)
        while (intake->text.length && intake->text.bytes[intake->text.length - 1] != '\n')
            intake->text.bytes[--intake->text.length] = '\0';
    return console_plain(intake->reading.arena, intake->text.bytes);
}

/* Returns 1 if the text is in this reader's format and is now read, 0 if it is not, or -1. */
static int try_text(struct intake *intake, const struct reader *reader, const char *plain,
                    struct error *err) {
    struct reading *reading = &intake->reading;
    const struct mapping *mapping = mapping_for_text(reading, reader, plain, reader == intake->reader);
    struct csv_table table = {.reading = reading, .text = intake->text.bytes};
    int result;
    if (mapping)
        result = read_mapped_text(reading, mapping, plain, err);
    else if (reader->is_text && reader->is_text(plain))
        result = reader->read_text(reading, plain, err);
    else if (reader->find_table && reader->find_table(reading, &table))
        result = reader->read_table(reading, &table, err)
                     ? fail_within(err, "%s:%zu", reading->name, table.record_line)
                     : 0;
    else
        return 0;
    intake->reader = reader;
    return result ? -1 : 1;
}

/* Returns what try_text does. */
static int try_each_text(struct intake *intake, const char *plain, struct error *err) {
    int result = 0;
    for (const struct reader *const *reader = readers; *reader && result == 0; reader++)
        if (!intake->reader || intake->reader == *reader)
            result = try_text(intake, *reader, plain, err);
    return result;
}

static int read_recognised_text(struct intake *intake, struct error *err) {
    struct reading *reading = &intake->reading;
    const char *plain = plain_text(intake);
    int result = try_each_text(intake, plain, err);
    if (result)
        return result < 0 ? -1 : 0;
    if (reading->crowded_line)
        return fail_input(err, "%s:%zu: has more than %d columns", reading->name, reading->crowded_line,
                          MOST_COLUMNS);
    if (intake->reader)
        return fail_input(err, "%s: has no header of a %s table in its first %d lines, with rows below it",
                          reading->name, intake->reader->name, MOST_TITLE_LINES);
    if (!propose_for_table(reading, &intake->proposal, plain))
        propose_for_text(reading->arena, &intake->proposal, plain);
    bool is_table = propose_header(reading, plain).count > 0;
    return refuse_unknown(intake,
                          is_table
                              ? "a table, but has no format's signature (Triton's may need --from triton)"
                              : "in no format that can be recognised",
                          is_table ? "table" : "text --pattern REGEX", err);
}

/* Returns what try_text does. A log may start with a bracket or a Python dict, and so only seem to be JSON.
 */
static int try_text_after_all(struct intake *intake, struct error *err) {
    struct error why_no_json = *err;
    int result = intake->reader ? 0 : try_each_text(intake, plain_text(intake), err);
    if (result == 0)
        *err = why_no_json;
    return result;
}

static int read_documents(struct intake *intake, const struct mapping *users, struct error *err) {
    json_t *documents;
    int result = parse_documents(&documents, intake, err);
    if (result)
        result = try_text_after_all(intake, err) > 0 ? 0 : -1;
    else if (users)
        result = read_mapped_documents(&intake->reading, users, documents, err);
    else
        result = read_recognised_documents(intake, documents, err);
    json_decref(documents);
    return result;
}

static int read_by_users_mapping(struct intake *intake, struct error *err) {
    struct reading *reading = &intake->reading;
    struct mapping mapping;
    intake->reader = read_options_reader(reading->options);
    if (!intake->reader)
        intake->reader = documents_start(intake->text.bytes) ? &json_reader : &table_reader;
    if (mapping_from_options(reading->arena, &mapping, intake->reader->users_source, reading->options, err))
        return -1;
    return intake->reader == &json_reader ? read_documents(intake, &mapping, err)
                                          : read_mapped_text(reading, &mapping, plain_text(intake), err);
}

static int read_gathered(struct intake *intake, struct error *err) {
    const struct reader *reader = intake->reader;
    if (!intake->text.bytes || !intake->text.bytes[strspn(intake->text.bytes, BLANKS)])
        return fail_input(err, "%s: is empty", intake->reading.name);
    if (intake->reading.options->values.count)
        return read_by_users_mapping(intake, err);
    bool may_be_json = !reader || reader->read_document || json_mapping(reader);
    bool must_be_json =
        reader && (reader->read_document || (json_mapping(reader) && reader->mappings->sources == FROM_JSON));
    bool is_json = must_be_json || (may_be_json && documents_start(intake->text.bytes));
    return is_json ? read_documents(intake, NULL, err) : read_recognised_text(intake, err);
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
    report->proposal = proposal_copy(arena, &intake.proposal);
    if (intake.reader && !intake.reader->mappings && !options->values.count &&
        (options->name || options->params.count))
        reading_warn(&intake.reading, "the format %s has no use for --name or --params", intake.reader->name);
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
