/* A line for each top matmul of each trace, and one for each cell or trace that has none. */
#include "formats/csv.h"
#include "sweep_report/fields.h"
#include "sweep_report/reports.h"

struct csv_report {
    struct text out;
    struct pairs params; /* of all cells */
};

struct line_subject {
    const char *side;
    const struct cell *cell;
    const struct trace *trace;   /* may be NULL */
    const struct matmul *matmul; /* may be NULL */
};

/* Text is always quoted, as a spreadsheet picks its separator by the user's region. */
static void add_value(struct text *out, const char *value, bool numeric) {
    if (!value || !*value || numeric) {
        text_add(out, value ? value : "");
        return;
    }
    text_add(out, "\"");
    for (const char *at = csv_guard(out->arena, text_printable(out->arena, value)); *at; at++)
        text_add_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_add(out, "\"");
}

static struct named_values fields_of(struct arena *arena, const struct csv_report *report,
                                     struct line_subject subject) {
    const struct cell *cell = subject.cell;
    const struct trace *trace = subject.trace;
    struct named_values line = {0};
    LIST_PUSH(arena, &line, (struct named_value){"sweep", subject.side, false});
    LIST_PUSH(arena, &line, (struct named_value){"cell", cell->label, false});
    EACH (param, &report->params)
        LIST_PUSH(arena, &line,
                  (struct named_value){arena_printf(arena, PARAM_PREFIX "%s", param->key),
                                       pairs_get(&cell->unit.params, param->key), false});
    LIST_PUSH(arena, &line, (struct named_value){"status", status_names[cell->verdict.status], false});
    LIST_PUSH(arena, &line, (struct named_value){"reason", cell->verdict.reason, false});
    LIST_PUSH(arena, &line, (struct named_value){"file", trace ? trace->path : NULL, false});
    LIST_PUSH(arena, &line,
              (struct named_value){"rank", trace ? number_text(arena, trace->header.rank) : NULL, true});
    struct named_values own = fields_of_matmul(arena, subject.matmul ? subject.matmul : &(struct matmul){0});
    EACH (field, &own)
        LIST_PUSH(arena, &line,
                  (struct named_value){field->name, subject.matmul ? field->value : NULL, field->numeric});
    for (size_t i = 0; i < TIME_PART_COUNT; i++)
        LIST_PUSH(arena, &line,
                  (struct named_value){
                      arena_printf(arena, "timeline_%s_us", timeline_part_names[i]),
                      trace && trace->device_events ? exact_text(arena, trace->timeline.us[i]) : NULL, true});
    return line;
}

static void add_line(struct csv_report *report, struct line_subject subject) {
    struct named_values line = fields_of(report->out.arena, report, subject);
    for (int header = !report->out.length; header >= 0; header--)
        EACH (field, &line) {
            add_value(&report->out, header ? field->name : field->value, !header && field->numeric);
            text_add(&report->out, field + 1 < line.items + line.count ? "," : "\n");
        }
}

static void add_cell(struct csv_report *report, const struct survey *survey, const char *side,
                     const struct cell *cell) {
    if (!cell->traces.count)
        add_line(report, (struct line_subject){side, cell, NULL, NULL});
    EACH (trace, &cell->traces) {
        struct matmuls top = survey_top(survey, &trace->matmuls);
        if (!top.count)
            add_line(report, (struct line_subject){side, cell, trace, NULL});
        EACH (matmul, &top)
            add_line(report, (struct line_subject){side, cell, trace, matmul});
    }
}

const char *trace_report_csv(struct arena *arena, const struct survey *survey) {
    struct csv_report report = {.out.arena = arena};
    EACH (contrast, &survey->contrasts)
        pairs_set_all(arena, &report.params, &contrast->cell->unit.params);
    EACH (cell, &survey->head->cells)
        add_cell(&report, survey, "head", cell);
    if (survey->base)
        EACH (cell, &survey->base->cells)
            add_cell(&report, survey, "base", cell);
    return text_string(&report.out);
}
