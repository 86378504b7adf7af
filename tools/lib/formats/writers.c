#include "formats/writers.h"

#include "formats/helion_metrics.h"

static int write_rows(struct writing *writing, struct error *err) {
    (void)err;
    struct text line = {.arena = writing->arena};
    EACH (item, writing->rows) {
        line.length = 0;
        row_write(&line, &item->row, item->run);
        fputs(line.bytes, writing->out);
    }
    return 0;
}

const struct writer rows_writer = {.name = "rows", .write = write_rows};

const struct writer *const writers[] = {&rows_writer, &csv_writer, &helionbench_writer, &pytorch_v3_writer};

struct strings writer_names(struct arena *arena) {
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        LIST_PUSH(arena, &names, writers[i]->name);
    return names;
}

struct benchmark_labels writing_labels(struct arena *arena, const struct writing *writing,
                                       const struct row *row) {
    const struct pairs *own = pairs_or_none(row->export_labels);
    struct benchmark_labels labels = {.title = writing->title ? writing->title : pairs_get(own, TITLE_LABEL),
                                      .extra_info = pairs_with(arena, own, TITLE_LABEL, NULL)};
    pairs_set_all(arena, &labels.extra_info, &writing->extra_info);
    return labels;
}
