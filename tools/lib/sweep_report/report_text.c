/* Text and Markdown. The comparison comes first, as a step summary may be cut short. */
#include "sweep_report/reports.h"
#include "sweep_report/tables.h"

static void add_table(struct text *out, const char *caption, struct table table, enum report_format format) {
    if (!table.cells.count)
        return;
    text_add(out, caption ? arena_printf(out->arena, "\n%s\n\n", caption) : "\n");
    table_write(out, &table, format);
}

static void add_trace(struct text *out, const struct survey *survey, const struct cell *cell,
                      const struct trace *trace, enum report_format format) {
    struct arena *arena = out->arena;
    const char *title = trace_title(arena, cell, trace);
    bool markdown = format == REPORT_MARKDOWN;
    text_add(out, markdown ? arena_printf(arena, "\n#### Trace %s\n\n", markdown_text(arena, title))
                           : arena_printf(arena, "\nTrace %s\n", text_printable(arena, title)));
    struct strings facts = trace_facts(arena, trace);
    EACH (fact, &facts)
        text_add(out, arena_printf(arena, "%s %s\n", markdown ? "-" : " ", *fact));
    struct matmuls top = survey_top(survey, &trace->matmuls);
    add_table(out, NULL, table_of_matmuls(arena, &top), format);
}

static const char *report(struct arena *arena, const struct survey *survey, enum report_format format) {
    struct text out = {.arena = arena};
    const struct cell *first = survey->contrasts.items[0].cell;
    text_add(&out, arena_printf(arena, "%sTop %zu matmuls by %s, in microseconds\n",
                                format == REPORT_MARKDOWN ? "### " : "", survey->top,
                                survey->ranking == BY_RANGE ? "range" : "total"));
    if (survey_has_cells(survey) || first->unit.variant || first->traces.count != 1)
        add_table(&out, "Each cell's timeline, as the mean of its traces:", table_of_cells(arena, survey),
                  format);
    if (survey_has_cells(survey))
        add_table(&out, arena_printf(arena, "Each median against %s:", reference_phrase(survey)),
                  table_of_changes(arena, survey), format);
    add_table(&out, "The kernels of any kind whose total time changed most:",
              table_of_kernel_changes(arena, survey), format);
    EACH (cell, &survey->head->cells)
        EACH (trace, &cell->traces)
            add_trace(&out, survey, cell, trace, format);
    return text_string(&out);
}

const char *trace_report_text(struct arena *arena, const struct survey *survey) {
    return report(arena, survey, REPORT_TEXT);
}

const char *trace_report_markdown(struct arena *arena, const struct survey *survey) {
    return report(arena, survey, REPORT_MARKDOWN);
}
