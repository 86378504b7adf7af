#include "flow/curation.h"

#include "base/clock.h"
#include "base/program.h"
#include "judge/run_index.h"

struct run_search {
    struct arena *arena;
    const struct discard_request *request;
    struct run_mark found;
    struct strings commits; /* of the runs that fit */
    struct strings ids;
    bool is_trial;
};

static bool look_for_run(void *context, const struct record *record, struct arena *memory) {
    struct run_search *search = context;
    const struct discard_request *request = search->request;
    const struct run_info *run = &record->run;
    const char *commit = arena_copy(search->arena, run->commit ? run->commit : "no commit");
    (void)memory;
    LIST_PUSH(search->arena, &search->ids, arena_copy(search->arena, run->id));
    if (!text_equal(run->id, request->run) || (request->commit && !text_starts_with(commit, request->commit)))
        return true;
    if (run->trial && !run->discarded) {
        search->is_trial = true;
        return true;
    }
    search->found = (struct run_mark){request->run, run->commit ? commit : NULL, run->date};
    LIST_PUSH(search->arena, &search->commits, text_shorten(search->arena, commit, 12));
    return true;
}

static int edit_discards(void *context, struct arena *arena, struct ledger *ledger, struct error *err) {
    const struct run_search *search = context;
    const struct run_info run = {.id = search->found.id, .commit = search->found.commit};
    size_t kept = 0;
    EACH (discard, &ledger->discards)
        if (!run_mark_is(&discard->run, &run))
            ledger->discards.items[kept++] = *discard;
    (void)err;
    ledger->discards.count = kept;
    if (!search->request->undo)
        LIST_PUSH(arena, &ledger->discards, (struct discard){search->found, search->request->reason});
    return 0;
}

int curation_discard(struct arena *arena, const struct discard_request *request, struct error *err) {
    struct run_search search = {.arena = arena, .request = request};
    struct ledger ledger = {0};
    const struct store_query query = {STORE_WITHOUT_ROWS, STORE_ALL_MONTHS, .ledger = &ledger,
                                      .ledger_arena = arena};
    if (store_read(&request->store, &query, look_for_run, &search, err))
        return -1;
    if (!search.found.id && search.is_trial)
        return fail_input(err, "run %s is a trial, and so in no baseline as it is", request->run);
    if (!search.found.id)
        return fail_input(err, "the store has no run \"%s\"%s%s; the dashboard lists them", request->run,
                          request->commit ? " of that commit" : "",
                          request->commit ? "" : text_suggest(arena, request->run, &search.ids));
    if (search.commits.count > 1)
        return fail_input(err, "runs of the commits %s have the id %s; choose one with --commit",
                          strings_join(arena, &search.commits, ", "), request->run);
    const struct run_info run = {.id = search.found.id, .commit = search.found.commit};
    if (request->undo && !ledger_discard_of(&ledger, &run))
        return fail_input(err, "run %s has not been discarded", request->run);
    if (store_edit_ledger(&request->store, edit_discards, &search, err))
        return -1;
    say(request->undo ? "run %s is a baseline again"
                      : "run %s is out of every baseline; --undo brings it back",
        request->run);
    return 0;
}

struct place_search {
    struct arena *arena;
    const struct retire_request *request;
    struct strings names; /* of the platforms if one is to be retired, and else of the suites */
    bool found;
};

static bool look_for_place(void *context, const struct record *record, struct arena *memory) {
    struct place_search *search = context;
    const struct retire_request *request = search->request;
    const struct run_index index = run_index_of(memory, record);
    EACH (group, &index) {
        const struct row *row = (*group)->worst;
        const char *name = request->platform ? row->platform : row->suite;
        search->found |= (!request->suite || text_equal(request->suite, row->suite)) &&
                         (!request->platform || text_equal(request->platform, row->platform));
        if (name && !strings_contain(&search->names, name))
            LIST_PUSH(search->arena, &search->names, arena_copy(search->arena, name));
    }
    return !search->found;
}

static bool is_same_place(const struct retirement *retirement, const struct retire_request *request) {
    return text_equal(retirement->suite, request->suite) &&
           text_equal(retirement->platform, request->platform);
}

static int edit_retirements(void *context, struct arena *arena, struct ledger *ledger, struct error *err) {
    const struct retire_request *request = ((const struct place_search *)context)->request;
    size_t kept = 0;
    EACH (retirement, &ledger->retirements)
        if (!is_same_place(retirement, request))
            ledger->retirements.items[kept++] = *retirement;
    (void)err;
    ledger->retirements.count = kept;
    if (!request->undo)
        LIST_PUSH(arena, &ledger->retirements,
                  (struct retirement){request->suite, request->platform, date_now()});
    return 0;
}

int curation_retire(struct arena *arena, const struct retire_request *request, struct error *err) {
    const char *place =
        !request->platform ? arena_printf(arena, "suite \"%s\"", request->suite)
        : !request->suite  ? arena_printf(arena, "platform \"%s\"", request->platform)
                           : arena_printf(arena, "suite \"%s\" on \"%s\"", request->suite, request->platform);
    struct place_search search = {.arena = arena, .request = request};
    struct ledger ledger = {0};
    const struct store_query query = {STORE_WITH_ROWS, STORE_ALL_MONTHS, .ledger = &ledger,
                                      .ledger_arena = arena};
    if (store_read(&request->store, &query, look_for_place, &search, err))
        return -1;
    bool is_retired = false;
    EACH (retirement, &ledger.retirements)
        is_retired |= is_same_place(retirement, request);
    const char *name = request->platform ? request->platform : request->suite;
    if (!search.found && !is_retired)
        return fail_input(err, "no run in the store has the %s%s", place,
                          strings_contain(&search.names, name) ? ""
                                                               : text_suggest(arena, name, &search.names));
    if (request->undo && !is_retired)
        return fail_input(err, "the %s has not been retired", place);
    if (store_edit_ledger(&request->store, edit_retirements, &search, err))
        return -1;
    say(request->undo ? "the %s is expected again"
                      : "the %s is retired, and its history is kept; --undo or a new run brings it back",
        place);
    return 0;
}
