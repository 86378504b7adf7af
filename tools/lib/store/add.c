#include "base/map.h"
#include "base/program.h"
#include "store/placement.h"
#include "store/repository.h"
#include "store/session.h"

/* A workflow run lasts 35 days at most, and may be run again for 30 more. */
#define LONGEST_RUN_MILLISECONDS (INT64_C(65) * 24 * 3600 * 1000)

/* A month, and the runs that are to be committed to it. */
struct month_draft {
    struct month month;
    struct run_folders changed;
};

struct stored_run {
    struct run_folder folder;
    struct month_draft *draft;
};

enum change { UNCHANGED, EXTENDED, ADDED };

/* One try at an upload, made against the refs as they were at its start. */
struct upload {
    struct arena arena;
    struct session *store;
    struct map draft_of_ref, stored_runs;
    struct run_folders folders; /* oldest first */
    LIST_OF(struct month_draft *);
};

static struct month_draft *draft_for(struct upload *upload, const struct month *month) {
    struct month_draft *draft = map_get(&upload->draft_of_ref, month->ref);
    if (!draft) {
        draft = ARENA_NEW(&upload->arena, struct month_draft);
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
    struct repository *repository = &upload->store->repository;
    struct months months = {0};
    if (session_list_months(&upload->arena, upload->store, months_near(upload, records), &months, err))
        return -1;
    EACH (month, &months) {
        struct run_folders runs = {0};
        struct month_draft *draft = draft_for(upload, month);
        if (layout_list_runs(&upload->arena, repository, month, &runs, err))
            return -1;
        if (repository->remote && object_check_depth(repository, &month->commit))
            return fail_git(repository, arena_printf(&upload->arena, "add to %s", month->ref), err);
        EACH (folder, &runs) {
            struct stored_run *run = ARENA_NEW(&upload->arena, struct stored_run);
            *run = (struct stored_run){*folder, draft};
            map_add(&upload->stored_runs, layout_key_of_name(folder->name), run);
            LIST_PUSH(&upload->arena, &upload->folders, *folder);
        }
    }
    return 0;
}

/* A run that the store already has keeps its place. */
static void place_run(struct upload *upload, struct record *record) {
    struct run_info *run = &record->run;
    bool is_placed = run->trial || !run->commit || !record->outcomes.count ||
                     map_get(&upload->stored_runs, run_key(&upload->arena, run));
    for (size_t left = upload->folders.count; left && !is_placed; left--) {
        struct arena scratch = {0};
        struct record stored;
        repository_watch(&upload->store->repository, true);
        /* A run that is damaged must not keep a new one out. */
        is_placed = layout_read_run(&scratch, &upload->store->repository, &upload->folders.items[left - 1],
                                    STORE_WITHOUT_ROWS, &stored, &(struct error){0}) == 0 &&
                    placement_is_neighbour(record, &stored);
        repository_watch(&upload->store->repository, false);
        const char *why_trial = is_placed ? placement_beside(&scratch, run, &stored.run) : NULL;
        if (why_trial)
            say("note: this run is a trial, and so never a baseline, as %s", why_trial);
        arena_free(&scratch);
    }
}

/* Repeating an old night by hand, from a detached HEAD, makes a trial. It belongs beside that night, or it
 * would be judged against the commits that came after it. */
static void place_repeat(struct upload *upload, struct run_info *trial) {
    const struct run_info as_baseline = {.id = trial->id, .commit = trial->commit};
    const struct stored_run *night = map_get(&upload->stored_runs, run_key(&upload->arena, &as_baseline));
    if (!night || !trial->commit)
        return;
    struct arena scratch = {0};
    struct record stored;
    repository_watch(&upload->store->repository, true);
    if (layout_read_run(&scratch, &upload->store->repository, &night->folder, STORE_WITHOUT_ROWS, &stored,
                        &(struct error){0}) == 0)
        trial->date = stored.run.date + 1;
    repository_watch(&upload->store->repository, false);
    arena_free(&scratch);
}

static int stage_run(struct upload *upload, const struct record *record, enum change *change,
                     struct error *err) {
    struct repository *repository = &upload->store->repository;
    struct arena *arena = &upload->arena, scratch = {0};
    repository_watch(repository, true);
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
    struct month_draft *draft = stored ? stored->draft : draft_for(upload, &month);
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
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->items[i].run.trial && runs->items[i].outcomes.count)
            place_repeat(upload, &runs->items[i].run);
        place_run(upload, &runs->items[i]);
        if (stage_run(upload, &runs->items[i], &changes[i], err))
            return -1;
    }
    int moved = 1;
    for (size_t i = 0; moved == 1 && i < upload->count; i++) {
        const struct month_draft *draft = upload->items[i];
        git_oid commit;
        if (!draft->changed.count)
            continue;
        if (layout_commit(&upload->arena, repository, &draft->month, &draft->changed, &commit, err))
            return -1;
        moved = session_swap_month(upload->store, &draft->month, &commit, err);
    }
    return moved;
}

struct delivery {
    const struct records *runs;
    enum change *changes; /* of each run */
};

static int try_delivery(struct session *store, void *context, struct error *err) {
    const struct delivery *delivery = context;
    struct upload upload = {.store = store};
    upload.draft_of_ref.arena = upload.stored_runs.arena = &upload.arena;
    int result = try_upload(&upload, delivery->runs, delivery->changes, err);
    arena_free(&upload.arena);
    return result;
}

int store_add(const struct store_address *address, const struct records *runs, struct store_changes *changes,
              struct error *err) {
    struct session store;
    int result = session_open(&store, address, STORE_TO_ADD, err);
    enum change *change_of = ARENA_ARRAY(&store.arena, enum change, runs->count);
    for (size_t i = 0; i < runs->count; i++)
        placement_correct_date(&runs->items[i].run, i);
    if (result == 0)
        result = session_retry(&store, try_delivery, &(struct delivery){runs, change_of}, err);
    *changes = (struct store_changes){0};
    for (size_t i = 0; i < runs->count; i++)
        ++*(change_of[i] == ADDED      ? &changes->added
            : change_of[i] == EXTENDED ? &changes->extended
                                       : &changes->unchanged);
    session_close(&store);
    return result;
}
