#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "store/session.h"

/* Of a name that starts like "2026-12". */
static long month_number(const char *name) {
    return strtol(name, NULL, 10) * 12 + strtol(name + strlen("2026-"), NULL, 10) - 1;
}

/* Counting from the earlier of the two, neither a wrong clock nor one misdated run can empty the store. */
static long first_kept(struct arena *arena, struct store_cutoff cutoff, const struct months *months) {
    if (cutoff.before)
        return month_number(cutoff.before);
    long now = month_number(date_text(arena, date_now()));
    long newest = month_number(layout_month_name(&months->items[months->count - 1]));
    return (now < newest ? now : newest) - cutoff.keep_months;
}

static bool is_plain_commit(struct repository *repository, const struct month *month) {
    git_reference *ref = NULL;
    git_commit *commit = NULL;
    /* One that another pruning has just removed is no obstacle. */
    bool symbolic =
        git_reference_lookup(&ref, repository->git, month->ref) == 0 && git_reference_symbolic_target(ref);
    bool plain = !symbolic && git_commit_lookup(&commit, repository->git, &month->commit) == 0;
    git_commit_free(commit);
    git_reference_free(ref);
    return plain;
}

/* A ref's name is no proof: a user's own branch or tag may be called 2020-01. */
static int count_runs(struct repository *repository, const struct month *month, size_t *count,
                      struct error *err) {
    struct arena scratch = {0};
    struct run_folders runs = {0};
    int result =
        is_plain_commit(repository, month)
            ? layout_list_runs(&scratch, repository, month, &runs, err)
            : fail_input(err, "%s: %s does not point straight at a commit", repository->name, month->ref);
    *count = runs.count;
    arena_free(&scratch);
    return result ? fail_within(err, "nothing was removed, as this may not be a month of a store") : 0;
}

static int find_old_months(struct arena *arena, struct session *store, struct store_cutoff cutoff,
                           struct months *months, struct store_pruning *pruning, struct error *err) {
    if (store->repository.git && session_list_months(arena, store, (struct month_range){0}, months, err))
        return -1;
    if (!months->count)
        return fail_input(err, "%s: there is no store there with runs under %s", store->repository.name,
                          store->prefix);
    long first = first_kept(arena, cutoff, months);
    EACH (month, months) {
        struct old_month old = {layout_month_name(month), arena_copy(arena, git_oid_tostr_s(&month->commit)),
                                0, MONTH_OLD};
        if (month_number(old.name) >= first)
            break;
        if (count_runs(&store->repository, month, &old.runs, err))
            return -1;
        LIST_PUSH(arena, pruning, old);
    }
    pruning->newer_months = months->count - pruning->count;
    return pruning->newer_months
               ? 0
               : fail_input(err, "%s: that would remove every month; the newest is %s",
                            store->repository.name, pruning->items[pruning->count - 1].name);
}

struct removal {
    const struct month *month; /* as it was when it was judged old */
    enum month_fate *fate;
};

static int try_removal(struct session *store, void *context, struct error *err) {
    const struct removal *removal = context;
    int moved = session_swap_month(store, removal->month, &(git_oid){0}, err);
    if (moved) {
        *removal->fate = moved == 1 ? MONTH_REMOVED : MONTH_OLD;
        return moved;
    }
    struct arena scratch = {0};
    struct months months = {0};
    enum month_fate fate = MONTH_REMOVED; /* by another, or by a push whose answer was lost */
    int result = session_list_months(&scratch, store, (struct month_range){0}, &months, err);
    EACH (month, &months)
        if (text_equal(month->ref, removal->month->ref))
            fate = git_oid_equal(&month->commit, &removal->month->commit) ? MONTH_OLD : MONTH_ADDED_TO;
    arena_free(&scratch);
    if (result)
        return -1;
    *removal->fate = fate;
    return fate != MONTH_OLD;
}

int store_prune(struct arena *arena, const struct store_address *address, struct store_cutoff cutoff,
                bool remove, struct store_pruning *pruning, struct error *err) {
    struct session store;
    struct months months = {0};
    int result = session_open(&store, address, remove ? STORE_TO_CHANGE : STORE_TO_READ, err);
    *pruning = (struct store_pruning){.at_path = !store.repository.remote};
    if (result == 0)
        result = find_old_months(arena, &store, cutoff, &months, pruning, err);
    /* Oldest first, so that one cut short leaves no gap. */
    for (size_t i = 0; result == 0 && remove && i < pruning->count; i++)
        result = session_retry(&store, try_removal,
                               &(struct removal){&months.items[i], &pruning->items[i].fate}, err);
    session_close(&store);
    return result;
}
