#include "base/clock.h"
#include "store/ledger_ref.h"

/* Months are fetched so many at a time, which holds over a hundred nights. */
enum { MONTHS_AT_ONCE = 5 };

struct reading {
    struct session store;
    const struct store_query *query;
    store_visitor *visit;
    void *context;
    struct ledger ledger;
    const char *oldest_month; /* the ref of the oldest that has been listed */
    size_t months_listed;
    bool wants_more, has_older_months;
};

/* Lists the runs of the next months, oldest first. Every month's format is checked here, before any of their
 * runs is handed out. */
static int list_runs(struct reading *reading, struct run_folders *runs, struct error *err) {
    struct session *store = &reading->store;
    const size_t most = reading->query->recent_months;
    const bool in_parts = most && most != STORE_ALL_MONTHS && store->repository.remote;
    size_t wanted = most ? most - reading->months_listed : 0;
    wanted = in_parts && wanted > MONTHS_AT_ONCE ? MONTHS_AT_ONCE : wanted;
    const struct month_range range = {
        .most_recent = wanted,
        .before = reading->oldest_month,
        .ledger = reading->months_listed ? NULL : layout_ledger_ref(&store->arena, store->prefix)};
    struct months months = {0};
    if (session_list_months(&store->arena, store, range, &months, err))
        return -1;
    while (range.before && months.count &&
           text_compare(months.items[months.count - 1].ref, range.before) >= 0)
        months.count--;
    const size_t first = wanted && months.count > wanted ? months.count - wanted : 0;
    for (size_t i = first; i < months.count; i++)
        if (layout_list_runs(&store->arena, &store->repository, &months.items[i], runs, err))
            return -1;
    reading->months_listed += months.count - first;
    reading->oldest_month = months.count ? months.items[first].ref : NULL;
    reading->has_older_months = in_parts && months.count - first == wanted && reading->months_listed < most;
    return 0;
}

/* Release 0.1 stored a run under whatever date it was given. */
static void mark_if_discarded(const struct ledger *ledger, struct arena *arena, struct run_info *run) {
    const struct discard *discard = ledger_discard_of(ledger, run);
    if (run->trial)
        return;
    if (discard)
        run->discarded = arena_copy(arena, discard->reason);
    else if (run->date > date_now() + STORE_CLOCK_SLACK)
        run->discarded = "its date is in the future";
    run->trial = run->discarded != NULL;
}

static int visit_run(struct reading *reading, const struct run_folder *folder, struct error *err) {
    struct repository *repository = &reading->store.repository;
    struct arena scratch = {0};
    struct record record;
    int result = layout_read_run(&scratch, repository, folder, reading->query->depth, &record, err);
    if (result == 0) {
        mark_if_discarded(&reading->ledger, &scratch, &record.run);
        repository_watch(repository, false);
        reading->wants_more = reading->visit(reading->context, &record, &scratch);
        repository_watch(repository, true);
    }
    arena_free(&scratch);
    return result;
}

static int visit_runs(struct reading *reading, const struct run_folders *runs, struct error *err) {
    const struct store_query *query = reading->query;
    const struct run_folder *visited = NULL;
    EACH (folder, runs)
        if (text_equal(layout_key_of_name(folder->name), query->first_key))
            visited = folder;
    if (visited && visit_run(reading, visited, err))
        return -1;
    for (size_t i = 0; reading->wants_more && i < runs->count; i++) {
        const struct run_folder *folder = &runs->items[query->recent_months ? runs->count - 1 - i : i];
        if (folder != visited && visit_run(reading, folder, err))
            return -1;
    }
    return 0;
}

static int read_runs(struct reading *reading, struct error *err) {
    const struct store_query *query = reading->query;
    struct run_folders runs = {0};
    git_oid unused;
    if (list_runs(reading, &runs, err) ||
        ledger_ref_read(query->ledger ? query->ledger_arena : &reading->store.arena, &reading->store,
                        &reading->ledger, &unused, err))
        return -1;
    if (query->ledger)
        *query->ledger = reading->ledger;
    for (;;) {
        if (visit_runs(reading, &runs, err))
            return -1;
        if (!reading->wants_more || !reading->has_older_months)
            return 0;
        runs.count = 0;
        if (list_runs(reading, &runs, err))
            return -1;
    }
}

int store_read(const struct store_address *address, const struct store_query *query, store_visitor *visit,
               void *context, struct error *err) {
    struct reading reading = {.query = query, .visit = visit, .context = context, .wants_more = true};
    int result = session_open(&reading.store, address, STORE_TO_READ, err);
    if (result == 0 && reading.store.repository.git)
        result = read_runs(&reading, err);
    else if (result == 0 && !query->may_be_absent)
        result = fail_input(err, "%s: there is no store there", reading.store.repository.name);
    session_close(&reading.store);
    return result;
}
