#include "formats/writers.h"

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

int writer_find(struct arena *arena, const struct writer **writer, const char *name, struct error *err) {
    static const struct writer *const writers[] = {&rows_writer, &csv_writer, &helionbench_writer,
                                                   &pytorch_v3_writer};
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        *writer = writers[i];
        if (text_equal(writers[i]->name, name))
            return 0;
        LIST_PUSH(arena, &names, writers[i]->name);
    }
    return fail_input(err, "\"%s\" is unknown%s", name, text_suggest(arena, name, &names));
}
