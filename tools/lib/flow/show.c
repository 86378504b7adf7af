#include "flow/show.h"

#include "gate/run_file.h"
#include "history/renames.h"
#include "report/series_report.h"

enum { RECENT_MONTHS = 24, MOST_PLOTS = 6 };

struct reading {
    struct timeline nights, trials;
};

static bool add_run(void *context, const struct record *record, struct arena *memory) {
    struct reading *reading = context;
    struct record placed = without_lone_nodes(memory, record);
    struct run_index index = run_index_of(memory, &placed);
    timeline_add(record->run.trial ? &reading->trials : &reading->nights, &index, NULL);
    return true;
}

static bool is_selected(const struct show_request *request, const struct pairs *params,
                        const struct series *series) {
    const struct row *name = &series->name;
    const struct point *newest = &series->items[series->count - 1];
    EACH (param, params)
        if (!text_equal(pairs_get(&name->params, param->key), param->value))
            return false;
    return (!request->suite || text_equal(request->suite, name->suite)) &&
           (!request->platform || text_equal(request->platform, name->platform)) &&
           policy_gates(&request->policy, newest->conditions->owner, name->metric, newest->leads);
}

int show_history(struct arena *arena, const char **text, const struct show_request *request,
                 struct error *err) {
    struct reading reading = {{.arena = arena}, {.arena = arena}};
    struct ledger ledger = {0};
    const struct store_query query = {STORE_WITH_ROWS, RECENT_MONTHS, true, .ledger = &ledger,
                                      .ledger_arena = arena};
    struct pairs params = {0};
    if (pairs_parse(arena, &params, &request->params, "--param", err) ||
        store_read(&request->store, &query, add_run, &reading, err))
        return -1;
    struct timeline *timeline = reading.nights.count ? &reading.nights : &reading.trials;
    if (!timeline->count)
        return fail_input(err, "%s has no measurement yet; `kernlap run` makes the first",
                          request->store.location);
    timeline_reverse(timeline);

    const struct series_list all = series_across_renames(arena, timeline, FORMER_NAMES_DROPPED);
    struct series_list chosen = {0};
    struct strings names = {0};
    struct map seen = {.arena = arena};
    EACH (series, &all) {
        const char *name = (*series)->name.name;
        if (map_add(&seen, name, name))
            LIST_PUSH(arena, &names, name);
        if ((!request->row || text_equal(request->row, name)) && is_selected(request, &params, *series))
            LIST_PUSH(arena, &chosen, *series);
    }
    if (request->row && !map_get(&seen, request->row))
        return fail_input(err, "no row is called \"%s\"%s", request->row,
                          text_suggest(arena, request->row, &names));
    if (!chosen.count)
        return fail_input(err, "no series fits those options; `kernlap show` lists them all");

    struct text out = {.arena = arena};
    if (timeline == &reading.trials)
        text_add(&out,
                 "These runs are all trials, and no baseline: commit, and run on the default branch.\n\n");
    /* A unit that has never worked has no series, so only the whole list can name it. */
    struct text breaks = {.arena = arena};
    series_list_breaks(&breaks, &ledger,
                       request->row || request->suite || request->platform || params.count ? &chosen : NULL);
    if (request->row && chosen.count <= MOST_PLOTS) {
        const struct map incidents = incidents_by_series(arena, &ledger);
        EACH (series, &chosen) {
            const struct series_changes changes =
                series_changes_of(arena, *series, &request->policy, &incidents);
            series_plot(&out, *series, &changes);
        }
        text_add(&out, text_string(&breaks));
    } else {
        series_table(&out, &chosen, &request->policy, &ledger);
        text_add(&out, breaks.length ? "\n" : "");
        text_add(&out, text_string(&breaks));
        text_add(&out, request->row
                           ? "\nFor a plot, choose among them with --platform or --param NAME=VALUE.\n"
                           : "\n`kernlap show ROW` plots one, and lists its changes.\n");
    }
    *text = out.bytes;
    return 0;
}
