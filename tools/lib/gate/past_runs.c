#include "gate/past_runs.h"

#include "base/clock.h"
#include "gate/run_file.h"
#include "history/judge_history.h"
#include "history/track.h"
#include "model/record_files.h"
#include "store/placement.h"

/* Reading stops at HISTORY_WINDOW runs of each suite and platform, so that the gate does not slow as the
 * store ages. Those that run seldom make do with fewer, once so many days have been read. */
enum { MOST_MONTHS = 24, USUAL_DAYS = 110, ENOUGH_RUNS = 30 };

struct gatherer {
    struct past_runs *past;
    struct timeline *timeline;
    struct record *head;
    const char *wanted_run;
    struct map places, runs_at_place;
    size_t places_filled, places_with_enough;
    bool reads_store, is_placed;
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
        const size_t count = ++*(size_t *)map_get(&gatherer->runs_at_place, place);
        gatherer->places_filled += count == HISTORY_WINDOW;
        gatherer->places_with_enough += count == ENOUGH_RUNS;
    }
}

/* The store hands out the head's own run first, if it has it. */
static void place_head(struct gatherer *gatherer, const struct record *stored, struct arena *memory) {
    struct run_info *head = &gatherer->head->run;
    struct arena *arena = gatherer->timeline->arena;
    if (text_equal(run_key(memory, head), run_key(memory, &stored->run))) {
        head->date = stored->run.date;
        head->trial = stored->run.trial;
        head->discarded = arena_copy(arena, stored->run.discarded);
        gatherer->past->head_is_stored = gatherer->is_placed = true;
    } else if (!head->trial && placement_is_neighbour(gatherer->head, stored)) {
        gatherer->past->why_trial = placement_beside(arena, head, &stored->run);
        gatherer->is_placed = true;
    }
}

static bool has_enough(const struct gatherer *gatherer, const struct run_info *oldest) {
    const bool is_long_ago = gatherer->head->run.date - oldest->date > USUAL_DAYS * DAY_MILLISECONDS;
    return (is_long_ago ? gatherer->places_with_enough : gatherer->places_filled) == gatherer->places.count;
}

/* Runs come newest first. */
static bool gather(void *context, const struct record *record, struct arena *memory) {
    struct gatherer *gatherer = context;
    struct timeline *timeline = gatherer->timeline;
    const struct run_info *run = &record->run, *head = &gatherer->head->run;
    if (!run->trial && run->date > timeline->newest_date)
        timeline->newest_date = run->date;
    if (!head->id) {
        if (gatherer->wanted_run ? text_equal(run->id, gatherer->wanted_run) : !run->trial) {
            *gatherer->head = *record;
            arena_take(timeline->arena, memory);
            take_head(gatherer);
            gatherer->past->head_is_stored = gatherer->is_placed = true;
        }
        return true;
    }
    if (gatherer->reads_store && !gatherer->is_placed) {
        place_head(gatherer, record, memory);
        if (gatherer->past->head_is_stored)
            return true;
    }
    if (!run->trial && (head->undated || run->undated || run->date <= head->date)) {
        struct record placed = gatherer->by_node ? *record : without_lone_nodes(memory, record);
        struct run_index index = run_index_of(memory, &placed);
        timeline_add(timeline, &index, &gatherer->places);
        if (gatherer->past->machines.by_run.arena)
            machines_add(&gatherer->past->machines, record);
        if (!run->partial)
            count_run(gatherer, memory, &index);
    }
    timeline->is_cut = gatherer->reads_store && has_enough(gatherer, run);
    return !timeline->is_cut;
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

int past_runs_before(struct past_runs *past, const struct past_source *source, struct record *head,
                     const char *run, struct error *err) {
    struct timeline *timeline = &past->timeline;
    struct gatherer gatherer = {.past = past,
                                .timeline = timeline,
                                .head = head,
                                .wanted_run = run,
                                .runs_at_place.arena = timeline->arena,
                                .reads_store = !source->file};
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
    if (given && !source->file)
        placement_correct_date(&head->run, 0);
    const struct store_query query = {STORE_WITH_ROWS,
                                      MOST_MONTHS,
                                      given,
                                      .first_key = given ? run_key(timeline->arena, &head->run) : NULL,
                                      .ledger = &past->ledger,
                                      .ledger_arena = timeline->arena};
    if (!source->file && store_read(source->store, &query, gather, &gatherer, err))
        return -1;
    for (size_t left = runs.count; left; left--) {
        struct arena scratch = {0};
        gather(&gatherer, &runs.items[left - 1], &scratch);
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
