#include <math.h>

#include "base/clock.h"
#include "sweep_report/html.h"
#include "sweep_report/reports.h"
#include "sweep_report/tables.h"

/* Smaller changes are left uncoloured. It is the gates' default threshold. */
#define NOTABLE_CHANGE 0.03

static void add_source(struct text *page, const char *side, const struct sweep *sweep) {
    struct arena *arena = page->arena;
    html_add(page, "<p class=\"quiet\">%s<code>%s</code>", side,
             html_text(arena, text_shorten(arena, sweep->label, 200)));
    if (sweep->run.id)
        html_add(page, " · run %s · %.10s", html_text(arena, sweep->run.id),
                 date_text(arena, sweep->run.date));
    if (sweep->run.commit)
        html_add(page, " · commit %s", html_text(arena, arena_printf(arena, "%.12s", sweep->run.commit)));
    html_add(page, "</p>\n");
}

static void add_problems(struct text *page, const struct survey *survey) {
    struct strings problems = survey_problems(page->arena, survey);
    EACH (cell, &survey->head->cells)
        if (cell->verdict.status == STATUS_OK && cell->verdict.reason)
            html_add(page, "<p class=\"quiet absent\">%s: %s</p>\n", html_text(page->arena, cell->label),
                     html_text(page->arena, cell->verdict.reason));
    if (!problems.count)
        return;
    html_add(page, "<div class=\"alert\"><strong>No figures for %zu of %zu cell%s</strong><ul>\n",
             problems.count, survey->head->cells.count, plural(survey->head->cells.count));
    EACH (problem, &problems)
        html_add(page, "<li>%s</li>\n", html_text(page->arena, *problem));
    html_add(page, "</ul></div>\n");
}

static void add_change(struct text *page, const struct survey *survey, const struct contrast *contrast,
                       const char *label) {
    const struct matmul *matmul = cell_matmul(contrast->cell, label);
    const char *column = html_text(page->arena, contrast->cell->label); /* which a phone shows in the cell */
    if (!matmul) {
        html_add(page, "<td class=\"number absent\" data-cell=\"%s\">%s</td>", column,
                 absence_word(contrast->cell));
        return;
    }
    struct number change = contrast_change(contrast, label);
    const char *style = fabs(change.value) < NOTABLE_CHANGE ? "" : change.value > 0 ? " slower" : " faster";
    const char *unchanged = survey->base
                                ? arena_printf(page->arena, "base: %s", absence_word(contrast->reference))
                            : contrast->reference ? "no reference"
                                                  : "reference";
    html_add(page, "<td class=\"number%s\" data-cell=\"%s\">%s<small>%s µs, range %s</small></td>", style,
             column, change.known ? change_text(page->arena, change) : unchanged,
             microseconds_text(page->arena, matmul->calls.us[Q_MEDIAN]),
             microseconds_text(page->arena, matmul_range(matmul)));
}

static void add_changes(struct text *page, const struct survey *survey) {
    struct arena *arena = page->arena;
    html_add(page,
             "<h2>Change for each matmul</h2>\n<p>The median call, against %s. Changes of %.0f%% or more are "
             "coloured; that is no test of significance.</p>\n"
             "<div class=\"scroll\" tabindex=\"0\"><table class=\"changes\">\n<tr><th>matmul</th>",
             reference_phrase(survey), 100 * NOTABLE_CHANGE);
    EACH (contrast, &survey->contrasts)
        html_add(page, "<th class=\"number\">%s</th>", html_text(arena, contrast->cell->label));
    EACH (shown, &survey->shown) {
        html_add(page, "</tr>\n<tr><th><a href=\"#matmul-%td\">%s</a></th>", shown - survey->shown.items,
                 html_text(arena, short_name(arena, shown->label)));
        EACH (contrast, &survey->contrasts)
            add_change(page, survey, contrast, shown->label);
    }
    html_add(page, "</tr>\n</table></div>\n");
}

static void add_kernel_changes(struct text *page, const struct survey *survey) {
    struct table changes = table_of_kernel_changes(page->arena, survey);
    if (!changes.cells.count)
        return;
    html_add(page,
             "<h2>Change in total time</h2>\n<p>The kernels of any kind that changed most, in µs.</p>\n");
    html_table(page, &changes);
}

static void add_timelines(struct text *page, const struct survey *survey) {
    struct table cells = table_of_cells(page->arena, survey);
    html_add(page,
             "<h2>Timeline</h2>\n<p>From the first device event to the last, as the mean of a cell's traces. "
             "Communication is exposed while no compute runs beside it.</p>\n"
             "<p class=\"legend\"><span class=\"compute\">compute</span> "
             "<span class=\"exposed_comm\">exposed communication</span> "
             "<span class=\"exposed_memcpy\">exposed copies</span> <span class=\"idle\">idle</span></p>\n");
    figure_of_timelines(page, survey);
    html_add(page, "<details><summary>As a table, in µs</summary>\n");
    html_table(page, &cells);
    html_add(page, "</details>\n");
}

/* Names the slowest call of the head, what ran beside it, and what company costs in that cell. */
static void add_slowest(struct text *page, const struct survey *survey, const char *label) {
    struct arena *arena = page->arena;
    const struct matmul *slowest = NULL;
    const char *place = NULL;
    EACH (cell, &survey->head->cells) {
        const struct matmul *matmul = cell_matmul(cell, label);
        if (matmul && (!slowest || matmul->calls.us[Q_MAX] > slowest->calls.us[Q_MAX])) {
            slowest = matmul;
            place = survey_has_cells(survey) ? arena_printf(arena, " in %s", cell->label) : "";
        }
    }
    if (!slowest)
        return;
    const char *overlap = overlap_text(arena, slowest);
    html_add(page, "<p class=\"finding\">The slowest call took %s µs%s, beside %s.",
             microseconds_text(arena, slowest->calls.us[Q_MAX]), html_text(arena, place),
             overlap ? html_text(arena, overlap) : "no collective");
    if (slowest->alone.count && slowest->beside.count)
        html_add(page, " The median there is %s µs alone and %s µs beside a collective.",
                 microseconds_text(arena, slowest->alone.us[Q_MEDIAN]),
                 microseconds_text(arena, slowest->beside.us[Q_MEDIAN]));
    html_add(page, "</p>\n");
}

/* A library may choose another kernel for the same shape, on the other side or in another cell. */
static void add_kernel_names(struct text *page, const struct sweep *sweep, const char *side,
                             const char *label) {
    struct strings names = {0};
    EACH (cell, &sweep->cells) {
        const struct matmul *matmul = cell_matmul(cell, label);
        if (!matmul || strings_contain(&names, matmul->kernel))
            continue;
        LIST_PUSH(page->arena, &names, matmul->kernel);
        const char *name = html_text(page->arena, matmul->kernel);
        html_add(page, "<p class=\"kernel\" title=\"%s\">%s%s</p>\n", name, side, name);
    }
}

static void add_calls(struct text *page, const struct survey *survey) {
    struct arena *arena = page->arena;
    html_add(
        page,
        "<h2>Time of a call</h2>\n<p>The top %zu matmuls of each cell by %s, named as M×N×K. The line runs "
        "from the fastest call to the slowest, the box holds the middle half, and the tick and the figure "
        "are the median.</p>\n",
        survey->top, survey->ranking == BY_RANGE ? "range" : "total time");
    EACH (shown, &survey->shown) {
        html_add(page, "<h3 id=\"matmul-%td\">%s</h3>\n", shown - survey->shown.items,
                 html_text(arena, short_name(arena, shown->label)));
        if (survey->base)
            add_kernel_names(page, survey->base, "Base: ", shown->label);
        add_kernel_names(page, survey->head, survey->base ? "Head: " : "", shown->label);
        figure_of_calls(page, survey, shown->label);
        add_slowest(page, survey, shown->label);
    }
}

static void add_ranges(struct text *page, const struct survey *survey) {
    struct text figure = {.arena = page->arena};
    figure_of_ranges(&figure, survey);
    if (figure.length)
        html_add(page,
                 "<h2>Range by setting</h2>\n<p>Each dot is the slowest call less the fastest, for one top "
                 "matmul of one trace. The figure is their median. A setting pools its cells, so an absent "
                 "cell skews it.</p>\n%s",
                 figure.bytes);
}

static void add_traces(struct text *page, const struct survey *survey, const struct sweep *sweep,
                       const char *heading) {
    struct arena *arena = page->arena;
    html_add(page, "<h2>%s</h2>\n", heading);
    EACH (cell, &sweep->cells)
        EACH (trace, &cell->traces) {
            struct strings facts = trace_facts(arena, trace);
            struct matmuls top = survey_top(survey, &trace->matmuls);
            struct table table = table_of_matmuls(arena, &top);
            size_t notes = trace_caveats(arena, trace).count;
            html_add(
                page, "<details%s><summary>%s%s</summary>\n<ul>\n<li><code>%s</code></li>\n",
                sweep->cells.count == 1 && cell->traces.count == 1 ? " open" : "",
                html_text(arena, trace_title(arena, cell, trace)),
                notes ? arena_printf(arena, " <span class=\"absent\">%zu note%s</span>", notes, plural(notes))
                      : "",
                html_text(arena, trace->path));
            EACH (fact, &facts)
                html_add(page, "<li>%s</li>\n", html_text(arena, *fact));
            html_add(page, "</ul>\n");
            html_table(page, &table);
            html_add(page, "</details>\n");
        }
}

const char *trace_report_html(struct arena *arena, const struct survey *survey) {
    struct text page = {.arena = arena};
    html_begin(&page, arena_printf(arena, "Top kernels: %s", short_name(arena, survey->head->label)));
    html_add(&page, "<h1>Top kernels</h1>\n");
    if (survey->base)
        add_source(&page, "Base: ", survey->base);
    add_source(&page, survey->base ? "Head: " : "", survey->head);
    add_problems(&page, survey);
    if (survey_has_cells(survey) && survey->shown.count)
        add_changes(&page, survey);
    add_kernel_changes(&page, survey);
    add_timelines(&page, survey);
    if (survey->shown.count)
        add_calls(&page, survey);
    else
        html_add(&page, "<p class=\"absent\">No matmul was found.</p>\n");
    add_ranges(&page, survey);
    add_traces(&page, survey, survey->head, "Traces, in µs");
    if (survey->base)
        add_traces(&page, survey, survey->base, "Traces of the base, in µs");
    html_end(&page);
    return text_string(&page);
}
