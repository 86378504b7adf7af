#include "store/session.h"

/* Every month's format is checked here, before the first run is handed out. */
static int list_runs(struct session *store, const struct store_query *query, struct run_folders *runs,
                     struct error *err) {
    struct months months = {0};
    if (session_list_months(&store->arena, store, (struct month_range){.most_recent = query->recent_months},
                            &months, err))
        return -1;
    size_t first =
        query->recent_months && months.count > query->recent_months ? months.count - query->recent_months : 0;
    for (size_t i = first; i < months.count; i++)
        if (layout_list_runs(&store->arena, &store->repository, &months.items[i], runs, err))
            return -1;
    return 0;
}

int store_read(const struct store_address *address, const struct store_query *query, store_visitor *visit,
               void *context, struct error *err) {
    struct session store;
    struct run_folders runs = {0};
    int result = session_open(&store, address, STORE_TO_READ, err);
    if (result == 0 && store.repository.git)
        result = list_runs(&store, query, &runs, err);
    else if (result == 0 && !query->may_be_absent)
        result = fail_input(err, "%s: there is no store there", store.repository.name);
    bool more = true;
    for (size_t i = 0; result == 0 && more && i < runs.count; i++) {
        struct arena scratch = {0};
        struct record record;
        const struct run_folder *folder = &runs.items[query->recent_months ? runs.count - 1 - i : i];
        result = layout_read_run(&scratch, &store.repository, folder, query->depth, &record, err);
        repository_watch(&store.repository, false);
        more = result == 0 && visit(context, &record, &scratch);
        repository_watch(&store.repository, true);
        arena_free(&scratch);
    }
    session_close(&store);
    return result;
}
