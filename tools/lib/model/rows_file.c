#include "model/rows_file.h"

const char *rows_file_of_record(struct arena *arena, const struct record *record) {
    struct text lines = {.arena = arena};
    struct rows rows = record_rows(arena, record);
    EACH (row, &rows)
        row_write(&lines, row, &record->run);
    return text_string(&lines);
}
