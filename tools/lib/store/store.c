#include "store/store.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/map.h"
#include "net/url.h"
#include "store/layout.h"
#include "store/remote.h"

#define RETRY_SECONDS 600.0
#define SHORTEST_PAUSE 0.05
#define LONGEST_PAUSE 10.0

/* A workflow run lasts 35 days at most, and may be run again for 30 more. */
#define LONGEST_RUN_MILLISECONDS (INT64_C(65) * 24 * 3600 * 1000)

struct store {
    struct arena arena;
    struct repository repository;
    const char *prefix;
};

static int store_open(struct store *store, const struct store_address *address, bool writing,
                      struct error *err) {
    const char *refs = address->refs ? address->refs : STORE_DEFAULT_REFS;
    size_t length = strlen(refs);
    *store = (struct store){.repository = {.name = address->location, .turn_fd = -1}};
    store->prefix = arena_copy_bytes(&store->arena, refs, length - (refs[length - 1] == '/'));
    git_libgit2_init();
    char normal[256];
    if (git_reference_normalize_name(normal, sizeof normal, store->prefix, GIT_REFERENCE_FORMAT_NORMAL) ||
        !text_equal(normal, store->prefix) || !text_starts_with(store->prefix, "refs/"))
        return fail_input(
            err, "--store-refs: \"%s\" is not a prefix for git refs, such as " STORE_DEFAULT_REFS, refs);
    const char *location = address->location;
    if (text_starts_with(location, "file://"))
        location += strlen("file://");
    else if (url_is_remote(location))
        return remote_open(&store->arena, &store->repository, location, writing, err);
    return repository_open(&store->arena, &store->repository, location, writing, err);
}

static void store_close(struct store *store) {
    repository_close(&store->repository);
    remote_close(&store->repository);
    git_libgit2_shutdown();
    arena_free(&store->arena);
}

/* Of a path, every month is listed, whatever the range. */
static int list_months(struct arena *arena, struct store *store, struct month_range range,
                       struct months *months, struct error *err) {
    range.pattern = layout_month_pattern(arena, store->prefix);
    if (store->repository.remote && remote_fetch(&store->repository, &range, err))
        return -1;
    return layout_list_months(arena, &store->repository, store->prefix, months, err);
}

/* Every month's format is checked here, before the first run is handed out. */
static int list_runs(struct store *store, const struct store_query *query, struct run_folders *runs,
                     struct error *err) {
    struct months months = {0};
    if (list_months(&store->arena, store, (struct month_range){.most_recent = query->recent_months}, &months,
                    err))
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
    struct store store;
    struct run_folders runs = {0};
    int result = store_open(&store, address, false, err);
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
        more = result == 0 && visit(context, &record);
        arena_free(&scratch);
    }
    store_close(&store);
    return result;
}

/* A month, and the runs that are to be committed to it. */
struct draft {
    struct month month;
    struct run_folders changed;
};

struct stored_run {
    struct run_folder folder;
    struct draft *draft;
};

enum change { UNCHANGED, EXTENDED, ADDED };

/* One try at an upload, made against the refs as they were at its start. */
struct upload {
    struct arena arena;
    struct store *store;
    struct map draft_of_ref, stored_runs;
    LIST_OF(struct draft *);
};

static struct draft *draft_for(struct upload *upload, const struct month *month) {
    struct draft *draft = map_get(&upload->draft_of_ref, month->ref);
    if (!draft) {
        draft = ARENA_NEW(&upload->arena, struct draft);
        draft->month = *month;
        map_add(&upload->draft_of_ref, month->ref, draft);
        LIST_PUSH(&upload->arena, upload, draft);
    }
    return draft;
}

/* The months in which any of these runs may already be. */
static struct month_range months_near(struct upload *upload, const struct records *runs) {
    int64_t earliest = INT64_MAX;
    EACH (record, runs) {
        int64_t since = record->run.undated ? 0 : record->run.date - LONGEST_RUN_MILLISECONDS;
        earliest = since < earliest ? since : earliest;
    }
    return (struct month_range){
        .earliest = earliest > 0 ? layout_month_ref(&upload->arena, upload->store->prefix, earliest) : NULL};
}

/* A run stays in the month of its first upload, even if it is planned again in the next. */
static int find_stored_runs(struct upload *upload, const struct records *records, struct error *err) {
    struct months months = {0};
    if (list_months(&upload->arena, upload->store, months_near(upload, records), &months, err))
        return -1;
    EACH (month, &months) {
        struct run_folders runs = {0};
        struct draft *draft = draft_for(upload, month);
        if (layout_list_runs(&upload->arena, &upload->store->repository, month, &runs, err))
            return -1;
        EACH (folder, &runs) {
            struct stored_run *run = ARENA_NEW(&upload->arena, struct stored_run);
            *run = (struct stored_run){*folder, draft};
            map_add(&upload->stored_runs, layout_key_of_name(folder->name), run);
        }
    }
    return 0;
}

static int stage_run(struct upload *upload, const struct record *record, enum change *change,
                     struct error *err) {
    struct repository *repository = &upload->store->repository;
    struct arena *arena = &upload->arena, scratch = {0};
    const struct stored_run *stored = map_get(&upload->stored_runs, run_key(arena, &record->run));
    struct run_folder folder = {.name = stored ? stored->folder.name : layout_run_name(arena, &record->run)};
    struct record merged = {.run = record->run};
    int result =
        stored ? layout_read_run(&scratch, repository, &stored->folder, STORE_WITH_ROWS, &merged, err) : 0;
    if (result == 0) {
        record_merge(&scratch, &merged, record);
        result = layout_write_run(repository, &merged, &folder.tree, err);
    }
    arena_free(&scratch);
    if (result || (stored && git_oid_equal(&stored->folder.tree, &folder.tree)))
        return result;
    struct month month = {.ref = layout_month_ref(arena, upload->store->prefix, record->run.date)};
    struct draft *draft = stored ? stored->draft : draft_for(upload, &month);
    LIST_PUSH(arena, &draft->changed, folder);
    *change = stored ? EXTENDED : ADDED;
    return 0;
}

/* Returns 1 when every month is in, 0 if another writer came first, or -1. Months that got in stay in. */
static int try_upload(struct upload *upload, const struct records *runs, enum change *changes,
                      struct error *err) {
    struct repository *repository = &upload->store->repository;
    if (find_stored_runs(upload, runs, err))
        return -1;
    for (size_t i = 0; i < runs->count; i++)
        if (stage_run(upload, &runs->items[i], &changes[i], err))
            return -1;
    int moved = 1;
    for (size_t i = 0; moved == 1 && i < upload->count; i++) {
        const struct draft *draft = upload->items[i];
        git_oid commit;
        if (!draft->changed.count)
            continue;
        if (layout_commit(&upload->arena, repository, &draft->month, &draft->changed, &commit, err))
            return -1;
        const struct month *month = &draft->month;
        moved = repository->remote ? remote_swap_ref(repository, month->ref, &month->commit, &commit, err)
                                   : repository_swap_ref(&upload->arena, repository, month->ref,
                                                         &month->commit, &commit, err);
    }
    return moved;
}

static int upload_until_in(struct store *store, const struct records *runs, enum change *changes,
                           struct error *err) {
    for (double until = clock_seconds() + RETRY_SECONDS;;) {
        double began = clock_seconds();
        struct upload upload = {.store = store};
        upload.draft_of_ref.arena = upload.stored_runs.arena = &upload.arena;
        int result = try_upload(&upload, runs, changes, err);
        arena_free(&upload.arena);
        if (result)
            return result < 0 ? -1 : 0;
        if (clock_seconds() > until)
            return fail_system(err, "%s: other writers kept the store busy for %.0f s; upload again",
                               store->repository.name, RETRY_SECONDS);
        /* Writers spread out only if they pause for about as long as a try takes. */
        double window = fmin(SHORTEST_PAUSE + 2 * (clock_seconds() - began), LONGEST_PAUSE);
        clock_sleep(window * (double)(hash_unique() % 1000) / 1000);
    }
}

int store_add(const struct store_address *address, const struct records *runs, struct store_changes *changes,
              struct error *err) {
    struct store store;
    int result = store_open(&store, address, true, err);
    enum change *change_of = ARENA_ARRAY(&store.arena, enum change, runs->count);
    if (result == 0)
        result = upload_until_in(&store, runs, change_of, err);
    *changes = (struct store_changes){0};
    for (size_t i = 0; i < runs->count; i++)
        ++*(change_of[i] == ADDED      ? &changes->added
            : change_of[i] == EXTENDED ? &changes->extended
                                       : &changes->unchanged);
    store_close(&store);
    return result;
}
