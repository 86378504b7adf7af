#include "properties.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/formats.h"
#include "formats/writers.h"
#include "judge/match.h"
#include "model/impossible_value.h"
#include "model/record_files.h"
#include "report/reports.h"

void require_json(const char *text) {
    json_error_t problem;
    json_t *value = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    REQUIRE_THAT(value, text);
    json_decref(value);
}

void require_usable_row(const struct row *row) {
    REQUIRE(row->name && *row->name);
    REQUIRE_THAT(row->value.known || row->status != STATUS_OK, row->name);
    REQUIRE_THAT(!row->value.known || (row->metric && *row->metric && row->unit), row->name);
    REQUIRE_THAT(isfinite(row->value.value) && isfinite(row->q1.value) && isfinite(row->q3.value), row->name);
}

/* NULL if the writer refuses them. */
static const char *written(struct trial *trial, const struct writer *writer, const struct row_table *rows) {
    char *bytes;
    size_t length;
    struct writing writing = {trial->arena, rows, writer->takes_baseline ? rows : &(struct row_table){0},
                              .out = open_memstream(&bytes, &length)};
    bool failed = refused(trial, writer->write(&writing, &trial->err), NULL);
    fclose(writing.out);
    const char *text = arena_copy(trial->arena, bytes);
    free(bytes);
    REQUIRE_THAT(text_is_utf8(text) && (!failed || !length), text);
    return failed ? NULL : text;
}

static void require_read_back(struct trial *trial, const struct writer *writer, const char *text) {
    struct row_table again = {0};
    struct text file = {.bytes = (char *)text, .length = strlen(text)};
    int result = formats_read(trial->arena, &again, trial_write(trial, "written", &file), NULL,
                              &(struct read_report){0}, &trial->err);
    REQUIRE_THAT(result == 0, arena_printf(trial->arena, "%s\n%s", trial->err.message, text));
    const char *second = written(trial, writer, &again);
    REQUIRE_SAME(trial, text, second);
}

void require_writable(struct trial *trial, const struct row_table *rows) {
    EACH (item, rows)
        require_usable_row(&item->row);
    const struct writer *const ours[] = {&rows_writer, &csv_writer};
    const struct writer *const theirs[] = {&helionbench_writer, &pytorch_v3_writer};
    for (size_t i = 0; i < COUNT_OF(ours) && rows->count; i++) {
        const char *text = written(trial, ours[i], rows);
        /* In a CSV cell, CRLF is read as the line end that it was before Windows saved the file. */
        if (text && !strstr(text, "\r\n"))
            require_read_back(trial, ours[i], text);
    }
    for (size_t i = 0; i < COUNT_OF(theirs); i++) {
        const char *text = written(trial, theirs[i], rows);
        if (text)
            require_json(text);
    }
}

static void require_storable(struct trial *trial, const struct record *record) {
    struct text first[RECORD_FILES], second[RECORD_FILES];
    struct record again;
    record_files_write(trial->arena, first, record);
    REQUIRE_SUCCESS(trial, record_files_read(trial->arena, &again, first, &trial->err));
    record_files_write(trial->arena, second, &again);
    for (int i = 0; i < RECORD_FILES; i++)
        REQUIRE_SAME(trial, text_string(&first[i]), text_string(&second[i]));
}

void require_reportable(struct judgement *judgement) {
    judgement_conclude(judgement, false);
    require_json(judgement_report(judgement->arena, judgement, REPORT_JSON));
    REQUIRE(text_is_utf8(judgement_report(judgement->arena, judgement, REPORT_MARKDOWN)));
    REQUIRE(text_is_utf8(judgement_report(judgement->arena, judgement, REPORT_TEXT)));
}

void require_usable_record(struct trial *trial, const struct record *record) {
    struct rows rows = record_rows(trial->arena, record);
    struct row_table table = {0};
    EACH (row, &rows) {
        /* A store of release 0.1 may hold a time of zero, which a file that is read back rightly fails. */
        row_fail_if_impossible(trial->arena, row);
        row_table_add(trial->arena, &table, row, &record->run);
    }
    require_writable(trial, &table);
    require_storable(trial, record);
    struct judgement judgement = {.arena = trial->arena, .baseline = AGAINST_FILE};
    struct run_index sheet = run_index_of(trial->arena, record);
    judge_files(&judgement, &sheet, &sheet, &(struct policy){0});
    require_reportable(&judgement);
}
