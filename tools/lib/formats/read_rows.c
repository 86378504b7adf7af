/* Our own rows: JSON lines, or the same objects indented or in an array, as jq leaves them. */
#include <stdlib.h>
#include <string.h>

#include "formats/document.h"
#include "formats/readers.h"
#include "formats/reading.h"

int rows_read_line(void *reading, const struct line *line, struct error *err) {
    const char *default_row = ((const struct reading *)reading)->options->default_row;
    struct arena scratch = {0};
    struct row_line parsed;
    int result =
        (default_row ? row_read_result : row_read)(&scratch, &parsed, line->bytes, line->length, err);
    if (result == 0) {
        parsed.row.name = parsed.row.name ? parsed.row.name : default_row;
        result = reading_add_line(reading, &parsed, line->number, err);
    }
    arena_free(&scratch);
    return result;
}

static bool is_document(json_t *document) {
    const json_t *first = json_is_array(document) ? json_array_get(document, 0) : document;
    return member_exists(first, "row") ||
           (!member_exists(first, "name") &&
            (member_exists(first, "value") || member_exists(first, "samples") ||
             (member_text(first, "status") && member_exists(first, "reason"))));
}

static int read_object(struct reading *reading, const json_t *object, struct error *err) {
    char *json = json_dumps(object, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!json)
        abort(); /* only for lack of memory */
    int result = rows_read_line(reading, &(struct line){.bytes = json, .length = strlen(json)}, err);
    free(json);
    return result ? fail_within(err, "row %zu", reading->filtered.offered + 1) : 0;
}

static int read_document(struct reading *reading, json_t *document, struct error *err) {
    if (!json_is_array(document))
        return read_object(reading, document, err);
    for (size_t i = 0; i < json_array_size(document); i++)
        if (read_object(reading, json_array_get(document, i), err))
            return -1;
    return 0;
}

const struct reader rows_reader = {.name = "rows",
                                   .file_endings = ".jsonl",
                                   .names_are_ours = true,
                                   .is_document = is_document,
                                   .read_document = read_document};
