#include "store/placement.h"

#include <string.h>

#include "base/clock.h"
#include "base/map.h"
#include "checkout/run_git.h"
#include "store/store.h"

void placement_correct_date(struct run_info *run, size_t order) {
    if (run->date > date_now() + STORE_CLOCK_SLACK)
        run->date = date_now() + (int64_t)order;
}

bool placement_is_neighbour(const struct record *record, const struct record *stored) {
    if (stored->run.trial || stored->run.date > date_now() + STORE_CLOCK_SLACK)
        return false;
    struct arena scratch = {0};
    struct map places = {.arena = &scratch};
    bool shares = false;
    EACH (outcome, &record->outcomes)
        map_add(&places,
                row_key(&scratch,
                        &(struct row){.suite = outcome->unit.suite, .platform = outcome->unit.platform}),
                outcome);
    EACH (outcome, &stored->outcomes)
        shares =
            shares || map_get(&places, row_key(&scratch, &(struct row){.suite = outcome->unit.suite,
                                                                       .platform = outcome->unit.platform}));
    arena_free(&scratch);
    return shares;
}

static bool is_commit_id(const char *text) {
    return text && *text && !text[strspn(text, "0123456789abcdef")];
}

/* A workflow's checkout is often too shallow to tell. But GitHub numbers its runs in the order in which they
 * began, and one that is repeated keeps its number and its commit. */
static bool began_earlier(const struct run_info *run, const struct run_info *other) {
    const bool numbered =
        !run->id[strspn(run->id, "0123456789")] && !other->id[strspn(other->id, "0123456789")];
    return run->event && other->event && numbered && strverscmp(run->id, other->id) < 0;
}

const char *placement_beside(struct arena *arena, struct run_info *run, const struct run_info *newest) {
    if (!is_commit_id(run->commit) || !is_commit_id(newest->commit) ||
        text_equal(run->commit, newest->commit))
        return NULL;
    const char *fork = git_line(arena, ".", GIT_WORDS("merge-base", run->commit, newest->commit));
    if (run->date <= newest->date) {
        if (text_equal(fork, newest->commit))
            run->date = newest->date + 1;
        return NULL;
    }
    run->trial = fork ? text_equal(fork, run->commit) : began_earlier(run, newest);
    return run->trial ? arena_printf(arena, "its commit is older than that of run %s", newest->id) : NULL;
}
