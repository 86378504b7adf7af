#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "sweep_report/fields.h"
#include "sweep_report/reports.h"

struct writer {
    struct arena *arena;
    const struct survey *survey;
    yajl_gen json;
};

static void put_text(const struct writer *writer, const char *text) {
    if (!text) {
        yajl_gen_null(writer->json);
        return;
    }
    text = text_is_utf8(text) ? text : text_valid_utf8(writer->arena, text);
    yajl_gen_string(writer->json, (const unsigned char *)text, strlen(text));
}

static void put_text_field(const struct writer *writer, const char *name, const char *text) {
    put_text(writer, name);
    put_text(writer, text);
}

static void put_number_field(const struct writer *writer, const char *name, const char *digits) {
    put_text(writer, name);
    if (digits)
        yajl_gen_number(writer->json, digits, strlen(digits));
    else
        yajl_gen_null(writer->json);
}

static void open_array(const struct writer *writer, const char *name) {
    put_text(writer, name);
    yajl_gen_array_open(writer->json);
}

static void put_times(const struct writer *writer, const char *name, const char *const *names,
                      const double *us, size_t count) {
    put_text(writer, name);
    yajl_gen_map_open(writer->json);
    for (size_t i = 0; i < count; i++)
        put_number_field(writer, names[i], exact_text(writer->arena, us[i]));
    yajl_gen_map_close(writer->json);
}

/* With a contrast, also its change. */
static void put_matmul(const struct writer *writer, const struct matmul *matmul,
                       const struct contrast *contrast) {
    struct named_values fields = fields_of_matmul(writer->arena, matmul);
    yajl_gen_map_open(writer->json);
    EACH (field, &fields)
        (field->numeric ? put_number_field : put_text_field)(writer, field->name, field->value);
    if (contrast)
        put_number_field(writer, "change",
                         number_text(writer->arena, contrast_change(contrast, matmul->label)));
    yajl_gen_map_close(writer->json);
}

static void put_identity(const struct writer *writer, const struct cell *cell) {
    put_text_field(writer, "cell", cell->label);
    put_text(writer, "params");
    yajl_gen_map_open(writer->json);
    EACH (param, &cell->unit.params)
        put_text_field(writer, param->key, param->value);
    yajl_gen_map_close(writer->json);
}

static void put_trace(const struct writer *writer, const struct cell *cell, const struct trace *trace) {
    struct matmuls top = survey_top(writer->survey, &trace->matmuls);
    struct strings caveats = trace_caveats(writer->arena, trace);
    yajl_gen_map_open(writer->json);
    put_text_field(writer, "file", trace->path);
    put_number_field(writer, "rank", number_text(writer->arena, trace->header.rank));
    put_identity(writer, cell);
    put_text_field(writer, "method", trace_method(trace));
    put_times(writer, "timeline_us", timeline_part_names, trace->timeline.us, TIME_PART_COUNT);
    put_times(writer, "kernel_time_us", kernel_class_names, trace->class_us, CLASS_COUNT);
    open_array(writer, "notes");
    EACH (caveat, &caveats)
        put_text(writer, *caveat);
    yajl_gen_array_close(writer->json);
    open_array(writer, "kernels");
    EACH (matmul, &top)
        put_matmul(writer, matmul, NULL);
    yajl_gen_array_close(writer->json);
    yajl_gen_map_close(writer->json);
}

static void put_cell(const struct writer *writer, const struct cell *cell, const struct contrast *contrast) {
    yajl_gen_map_open(writer->json);
    put_identity(writer, cell);
    put_text_field(writer, "status", status_names[cell->verdict.status]);
    put_text_field(writer, "reason", cell->verdict.reason);
    if (contrast)
        put_text_field(writer, "reference", contrast->reference ? contrast->reference->label : NULL);
    if (cell->measured_traces)
        put_times(writer, "timeline_us", timeline_part_names, cell->timeline.us, TIME_PART_COUNT);
    else
        put_text_field(writer, "timeline_us", NULL);
    open_array(writer, "kernels");
    EACH (shown, &writer->survey->shown) {
        const struct matmul *matmul = cell_matmul(cell, shown->label);
        if (matmul)
            put_matmul(writer, matmul, contrast);
    }
    yajl_gen_array_close(writer->json);
    yajl_gen_map_close(writer->json);
}

static void append(void *out, const char *bytes, size_t length) {
    text_add_bytes(out, bytes, length);
}

const char *trace_report_json(struct arena *arena, const struct survey *survey) {
    struct text out = {.arena = arena};
    struct writer writer = {arena, survey, yajl_gen_alloc(NULL)};
    if (!writer.json)
        abort();
    yajl_gen_config(writer.json, yajl_gen_print_callback, append, &out);
    yajl_gen_map_open(writer.json);
    open_array(&writer, "traces");
    EACH (cell, &survey->head->cells)
        EACH (trace, &cell->traces)
            put_trace(&writer, cell, trace);
    yajl_gen_array_close(writer.json);
    open_array(&writer, "cells");
    EACH (contrast, &survey->contrasts)
        put_cell(&writer, contrast->cell, contrast);
    yajl_gen_array_close(writer.json);
    if (survey->base) {
        open_array(&writer, "base_cells");
        EACH (cell, &survey->base->cells)
            put_cell(&writer, cell, NULL);
        yajl_gen_array_close(writer.json);
    }
    yajl_gen_map_close(writer.json);
    yajl_gen_free(writer.json);
    text_add(&out, "\n");
    return text_string(&out);
}
