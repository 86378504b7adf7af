#include "gate/past_runs.h"

#include "gate/run_file.h"
#include "history/trend.h"
#include "model/record_files.h"

/* Bounds on what is read of the store, so that the gate does not slow as it ages. */
enum { RECENT_MONTHS = 24, MOST_RUNS = 3000 };

struct gatherer {
    struct timeline *timeline;
    struct record *head;
    const char *wanted_run;
    struct map places, runs_at_place;
    size_t places_filled, runs_seen;
    bool by_node; /* the head spans nodes */
};

static void take_head(struct gatherer *gatherer) {
    gatherer->by_node = spans_nodes(gatherer->head);
    *gatherer->head = without_lone_nodes(gatherer->timeline->arena, gatherer->head);
    struct run_index index = run_index_of(gatherer->timeline->arena, gatherer->head);
    gatherer->places = run_index_places(gatherer->timeline->arena, &index);
}

static void count_run(struct gatherer *gatherer, struct arena *scratch, const struct run_index *index) {
    struct arena *arena = gatherer->timeline->arena;
    struct map counted = {.arena = scratch};
    EACH (group, index) {
        const char *place = place_key(scratch, (*group)->worst);
        if (!map_get(&gatherer->places, place) || !map_add(&counted, place, place))
            continue;
        if (!map_get(&gatherer->runs_at_place, place))
            map_add(&gatherer->runs_at_place, arena_copy(arena, place), ARENA_NEW(arena, size_t));
        gatherer->places_filled += ++*(size_t *)map_get(&gatherer->runs_at_place, place) == TREND_LOOKBACK;
    }
}

/* Runs come newest first. */
static bool gather(void *context, const struct record *record, struct arena *memory) {
    struct gatherer *gatherer = context;
    const struct run_info *run = &record->run, *head = &gatherer->head->run;
    if (!head->id) {
        if (gatherer->wanted_run ? text_equal(run->id, gatherer->wanted_run) : !run->trial) {
            *gatherer->head = *record;
            arena_take(gatherer->timeline->arena, memory);
            take_head(gatherer);
        }
        return true;
    }
    if (!run->trial && (head->undated || run->undated || run->date <= head->date)) {
        struct record placed = gatherer->by_node ? *record : without_lone_nodes(memory, record);
        struct run_index index = run_index_of(memory, &placed);
        timeline_add(gatherer->timeline, &index, &gatherer->places);
        if (!run->partial)
            count_run(gatherer, memory, &index);
    }
    return ++gatherer->runs_seen < MOST_RUNS && gatherer->places_filled < gatherer->places.count;
}

/* A history in another tool's format names no suite or platform, and a planned head does. */
static void align_history(struct arena *arena, struct record *head, const struct records *runs) {
    struct rows *newest = &runs->items[runs->count - 1].imported;
    struct row before = newest->items[0];
    align_places(arena, head, newest);
    EACH (run, runs)
        EACH (row, &run->imported) {
            row->suite = row->suite || before.suite ? row->suite : newest->items[0].suite;
            row->platform = row->platform || before.platform ? row->platform : newest->items[0].platform;
        }
}

int past_runs_before(struct timeline *timeline, const struct past_source *source, struct record *head,
                     const char *run, struct error *err) {
    struct gatherer gatherer = {
        .timeline = timeline, .head = head, .wanted_run = run, .runs_at_place.arena = timeline->arena};
    struct records runs = {0};
    bool given = head->run.id != NULL;
    if (!source->file && store_is_absent(source->store))
        return fail_input(err,
                          "%s: there is no store there; before the first upload, an empty folder will do",
                          source->store->location);
    if (source->file && run_file_read_all(timeline->arena, &runs, source->file, source->options, err))
        return -1;
    if (runs.count && given)
        align_history(timeline->arena, head, &runs);
    if (given)
        take_head(&gatherer);
    const struct store_query query = {STORE_WITH_ROWS, RECENT_MONTHS, given};
    if (!source->file && store_read(source->store, &query, gather, &gatherer, err))
        return -1;
    bool more = true;
    for (size_t left = runs.count; left && more; left--) {
        struct arena scratch = {0};
        more = gather(&gatherer, &runs.items[left - 1], &scratch);
        arena_free(&scratch);
    }
    timeline_reverse(timeline);
    if (head->run.id)
        return 0;
    const char *name = source->file ? source->file : source->store->location;
    return run ? fail_input(err, "%s: there is no run \"%s\" among the recent ones", name, run)
               : fail_input(err, "%s: there is no run to judge, trials aside", name);
}

static bool add_run(void *timeline, const struct record *record, struct arena *memory) {
    if (!record->run.trial) {
        struct record placed = without_lone_nodes(memory, record);
        struct run_index index = run_index_of(memory, &placed);
        timeline_add(timeline, &index, NULL);
    }
    return true;
}

int past_runs_all(struct timeline *timeline, const struct past_source *source, struct error *err) {
    struct records runs = {0};
    if (!source->file)
        return store_read(source->store, &(struct store_query){.depth = STORE_WITH_ROWS}, add_run, timeline,
                          err);
    if (run_file_read_all(timeline->arena, &runs, source->file, source->options, err))
        return -1;
    EACH (record, &runs) {
        struct arena scratch = {0};
        add_run(timeline, record, &scratch);
        arena_free(&scratch);
    }
    return 0;
}
