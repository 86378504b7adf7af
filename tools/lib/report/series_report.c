#include "report/series_report.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "judge/cost.h"
#include "report/reports.h"

enum { SPARK_RUNS = 20, PLOT_RUNS = 60, PLOT_LINES = 7, AXIS_WIDTH = 14 };

/* A flat series is drawn flat: the scale spans at least this share of its values. */
#define LEAST_SPAN 0.1

/* The newest runs' values, in the unit of the last. */
struct window {
    const struct point *first;
    double *values; /* NAN for one in another kind of unit */
    size_t count;
    double low, high;
};

static struct window window_of(struct arena *arena, const struct series *series, size_t most) {
    struct window window = {
        .count = series->count < most ? series->count : most, .low = INFINITY, .high = -INFINITY};
    window.first = series->items + series->count - window.count;
    window.values = ARENA_ARRAY(arena, double, window.count);
    const char *unit = window.first[window.count - 1].conditions->unit;
    for (size_t i = 0; i < window.count; i++) {
        double factor = unit_factor(window.first[i].conditions->unit, unit);
        window.values[i] = factor != 0 ? window.first[i].value * factor : NAN;
        window.low = fmin(window.low, window.values[i]);
        window.high = fmax(window.high, window.values[i]);
    }
    double margin = fmax(LEAST_SPAN * fabs(window.high) - (window.high - window.low), 0) / 2;
    window.low -= margin;
    window.high += margin;
    return window;
}

/* From 0 to `steps` - 1, or -1 for a value that cannot be drawn. */
static int height_of(const struct window *window, size_t index, int steps) {
    double share =
        window->high > window->low ? (window->values[index] - window->low) / (window->high - window->low) : 0;
    return isfinite(share) ? (int)lround(share * (steps - 1)) : -1;
}

static const char *sparkline(struct arena *arena, const struct series *series) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const struct window window = window_of(arena, series, SPARK_RUNS);
    struct text line = {.arena = arena};
    for (size_t i = 0; i < window.count; i++)
        text_add(&line, blocks[1 + height_of(&window, i, COUNT_OF(blocks) - 1)]);
    return line.bytes;
}

static const char *day_of(struct arena *arena, const struct run_info *run) {
    return run->undated ? run->id : arena_printf(arena, "%.10s", date_text(arena, run->date));
}

static int compare_series(const void *left, const void *right) {
    return row_compare_names(&(*(const struct series *const *)left)->name,
                             &(*(const struct series *const *)right)->name);
}

static struct incidents open_breaks(struct arena *arena, const struct ledger *ledger) {
    struct incidents breaks = {0};
    EACH (incident, &ledger->incidents)
        if (incident->kind == INCIDENT_BROKEN && incident->state == INCIDENT_OPEN &&
            !ledger_has_retired(ledger, incident->series.suite, incident->series.platform,
                                incident->updated.date))
            LIST_PUSH(arena, &breaks, *incident);
    return breaks;
}

/* A unit may break in part, and a series may have left it long before. */
static bool has_stopped(const struct incident *incident, const struct series *series) {
    const struct point *newest = &series->items[series->count - 1];
    const struct unit_key *owner = newest->conditions->owner;
    const struct row *unit = &incident->series, *name = &series->name;
    return owner && newest->run->date >= incident->last_good.date &&
           newest->run->date < incident->updated.date && text_equal(unit->name, owner->variant) &&
           pairs_compare(&unit->params, &owner->params) == 0 && text_equal(unit->suite, name->suite) &&
           text_equal(unit->platform, name->platform) && text_equal(unit->node, name->node);
}

void series_list_breaks(struct text *out, const struct ledger *ledger, const struct series_list *only) {
    struct arena *arena = out->arena;
    const struct incidents breaks = open_breaks(arena, ledger);
    EACH (incident, &breaks) {
        bool is_wanted = !only;
        for (size_t i = 0; !is_wanted && i < only->count; i++)
            is_wanted = has_stopped(incident, only->items[i]);
        if (!is_wanted)
            continue;
        const char *line =
            arena_printf(arena, "%s is broken, since %.10s%s%s", row_label(arena, &incident->series),
                         date_text(arena, incident->since.date), incident->reason ? ": " : "",
                         incident->reason ? incident->reason : "");
        text_add(out, arena_printf(arena, "- %s\n", text_printable(arena, line)));
    }
}

void series_table(struct text *out, struct series_list *list, const struct policy *policy,
                  const struct ledger *ledger) {
    static const struct column columns[] = {{"suite", false},   {"platform", false}, {"node", false},
                                            {"row", false},     {"params", false},   {"metric", false},
                                            {"runs", true},     {"newest", true},    {"recent", false},
                                            {"verdict", false}, {"change", true}};
    struct arena *arena = out->arena;
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    const struct map incidents = incidents_by_series(arena, ledger);
    const struct incidents breaks = open_breaks(arena, ledger);
    LIST_SORT(list, compare_series);
    EACH (each, list) {
        const struct series *series = *each;
        struct arena scratch = {0};
        struct finding newest = history_newest(&scratch, series, policy, ledger,
                                               map_get(&incidents, row_series_key(&scratch, &series->name)));
        EACH (incident, &breaks)
            if (has_stopped(incident, series))
                newest = (struct finding){.row = newest.row, .verdict = VERDICT_BROKEN};
        const struct row *row = &newest.row;
        table_add_row(&table, (const char *[]){row->suite, row->platform, row->node, row->name,
                                               pairs_text(arena, &row->params), row->metric,
                                               arena_printf(arena, "%zu", series->count),
                                               value_text(arena, row->value, row->unit, row->value.value),
                                               sparkline(arena, series), verdict_names[newest.verdict],
                                               change_text(arena, newest.change)});
        arena_free(&scratch);
    }
    table_write(out, &table, REPORT_TEXT);
}

static void draw(struct text *out, const struct series *series) {
    struct arena *arena = out->arena;
    const struct window window = window_of(arena, series, PLOT_RUNS);
    const struct point *last = &window.first[window.count - 1];
    const int step = window.count * 2 <= PLOT_RUNS ? 2 : 1;
    for (int line = PLOT_LINES - 1; line >= 0; line--) {
        struct number level = {window.low + (window.high - window.low) * line / (PLOT_LINES - 1), true};
        const char *label =
            line % (PLOT_LINES / 2) ? "" : value_text(arena, level, last->conditions->unit, window.high);
        text_add(out,
                 arena_printf(arena, "%*s %s", AXIS_WIDTH, text_printable(arena, label), *label ? "┤" : "│"));
        int owed = 0; /* spaces, which are written only before a point */
        for (size_t i = 0; i < window.count; i++) {
            owed += step;
            if (height_of(&window, i, PLOT_LINES) == line) {
                text_add(out, arena_printf(arena, "%*s•", owed - 1, ""));
                owed = 0;
            }
        }
        text_add(out, "\n");
    }
    const char *span = arena_printf(arena, "%zu run%s, %s to %s", window.count, plural(window.count),
                                    day_of(arena, window.first->run), day_of(arena, last->run));
    text_add(out, arena_printf(arena, "%*s  %s\n\n", AXIS_WIDTH, "", text_printable(arena, span)));
}

static void list_changes(struct text *out, const struct series_changes *changes) {
    static const struct column columns[] = {
        {"since", false}, {"became", false}, {"change", true}, {"commits", false}, {"detail", false}};
    struct arena *arena = out->arena;
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    EACH (change, changes) {
        const struct commit_range *range = &change->commits;
        const char *commits =
            range->good && range->bad ? arena_printf(arena, "%.10s..%.10s", range->good, range->bad) : NULL;
        const char *detail = series_change_detail(arena, change);
        table_add_row(&table,
                      (const char *[]){day_of(arena, change->since->run), change->word,
                                       change_text(arena, change->size), commits, *detail ? detail : NULL});
    }
    table_write(out, &table, REPORT_TEXT);
    text_add(out, table.cells.count ? "\n" : "No change has been found.\n\n");
}

void series_plot(struct text *out, const struct series *series, const struct series_changes *changes) {
    struct arena *arena = out->arena;
    const enum direction better = series->items[series->count - 1].conditions->better;
    const char *title =
        arena_printf(arena, "Row %s: %s%s", row_label(arena, &series->name), series->name.metric,
                     better ? arena_printf(arena, ", %s is better", direction_names[better]) : "");
    text_add(out, arena_printf(arena, "%s\n\n", text_printable(arena, title)));
    draw(out, series);
    list_changes(out, changes);
}
