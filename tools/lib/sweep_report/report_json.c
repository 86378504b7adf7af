#include "model/json_out.h"
#include "sweep_report/fields.h"
#include "sweep_report/reports.h"

static void set_text(json_t *object, const char *name, const char *text) {
    json_object_set_new(object, name, text ? json_of_text(text) : json_null());
}

/* A number goes by way of its text, so that JSON and CSV round it alike. */
static void set_number(json_t *object, const char *name, const char *digits) {
    json_t *number = digits ? json_loads(digits, JSON_DECODE_ANY, NULL) : NULL;
    json_object_set_new(object, name, number ? number : json_null());
}

static void set_times(struct arena *arena, json_t *object, const char *name, const char *const *names,
                      const double *us, size_t count) {
    json_t *times = json_object();
    for (size_t i = 0; i < count; i++)
        set_number(times, names[i], exact_text(arena, us[i]));
    json_object_set_new(object, name, times);
}

static void set_identity(json_t *object, const struct cell *cell) {
    json_t *params = json_object();
    EACH (param, &cell->unit.params)
        set_text(params, param->key, param->value);
    set_text(object, "cell", cell->label);
    json_object_set_new(object, "params", params);
}

/* With a contrast, also its change. */
static json_t *matmul_json(struct arena *arena, const struct matmul *matmul,
                           const struct contrast *contrast) {
    struct named_values fields = fields_of_matmul(arena, matmul);
    json_t *object = json_object();
    EACH (field, &fields)
        (field->numeric ? set_number : set_text)(object, field->name, field->value);
    if (contrast)
        set_number(object, "change", number_text(arena, contrast_change(contrast, matmul->label)));
    return object;
}

static json_t *trace_json(struct arena *arena, const struct survey *survey, const struct cell *cell,
                          const struct trace *trace) {
    struct matmuls top = survey_top(survey, &trace->matmuls);
    struct strings caveats = trace_caveats(arena, trace);
    json_t *object = json_object(), *kernels = json_array();
    set_text(object, "file", trace->path);
    set_number(object, "rank", number_text(arena, trace->header.rank));
    set_identity(object, cell);
    set_text(object, "method", trace_method(trace));
    set_times(arena, object, "timeline_us", timeline_part_names, trace->timeline.us, TIME_PART_COUNT);
    set_times(arena, object, "kernel_time_us", kernel_class_names, trace->class_us, CLASS_COUNT);
    json_object_set_new(object, "notes", json_of_strings(&caveats));
    EACH (matmul, &top)
        json_array_append_new(kernels, matmul_json(arena, matmul, NULL));
    json_object_set_new(object, "kernels", kernels);
    return object;
}

static json_t *kernel_changes_json(struct arena *arena, const struct kernel_changes *changes) {
    json_t *array = json_array();
    EACH (change, changes) {
        json_t *object = json_object();
        set_text(object, "name", change->name);
        set_number(object, "base_us", exact_text(arena, change->base_us));
        set_number(object, "head_us", exact_text(arena, change->head_us));
        json_object_set_new(object, "base_calls", json_integer((json_int_t)change->base_calls));
        json_object_set_new(object, "head_calls", json_integer((json_int_t)change->head_calls));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *cell_json(struct arena *arena, const struct survey *survey, const struct cell *cell,
                         const struct contrast *contrast) {
    json_t *object = json_object(), *kernels = json_array();
    set_identity(object, cell);
    set_text(object, "status", status_names[cell->verdict.status]);
    set_text(object, "reason", cell->verdict.reason);
    if (contrast)
        set_text(object, "reference", contrast->reference ? contrast->reference->label : NULL);
    if (cell->measured_traces)
        set_times(arena, object, "timeline_us", timeline_part_names, cell->timeline.us, TIME_PART_COUNT);
    else
        set_text(object, "timeline_us", NULL);
    EACH (shown, &survey->shown) {
        const struct matmul *matmul = cell_matmul(cell, shown->label);
        if (matmul)
            json_array_append_new(kernels, matmul_json(arena, matmul, contrast));
    }
    json_object_set_new(object, "kernels", kernels);
    if (contrast && survey->base)
        json_object_set_new(object, "kernel_changes", kernel_changes_json(arena, &contrast->kernel_changes));
    return object;
}

const char *trace_report_json(struct arena *arena, const struct survey *survey) {
    struct text out = {.arena = arena};
    text_add(&out, "{\"traces\":[");
    EACH (cell, &survey->head->cells)
        EACH (trace, &cell->traces)
            json_put(&out, trace_json(arena, survey, cell, trace));
    text_add(&out, "],\"cells\":[");
    EACH (contrast, &survey->contrasts)
        json_put(&out, cell_json(arena, survey, contrast->cell, contrast));
    if (survey->base) {
        text_add(&out, "],\"base_cells\":[");
        EACH (cell, &survey->base->cells)
            json_put(&out, cell_json(arena, survey, cell, NULL));
    }
    text_add(&out, "]}\n");
    return text_string(&out);
}
