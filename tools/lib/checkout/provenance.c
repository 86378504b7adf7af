#include "checkout/provenance.h"

/* A workflow's steps may patch the files that they measure, and do so every night alike. */
static const char *why_trial_in_workflow(struct arena *arena, const struct checkout *checkout,
                                         const struct run_trigger *trigger) {
    if (trigger->why_trial)
        return trigger->why_trial;
    if (checkout->commit && trigger->commit && !text_equal(checkout->commit, trigger->commit))
        return arena_printf(arena, "the commit that is checked out, %.12s, is not the workflow's own, %.12s",
                            checkout->commit, trigger->commit);
    return NULL;
}

static const char *why_trial_by_hand(struct arena *arena, const struct checkout *checkout) {
    if (checkout->dirty)
        return "tracked files have changes that are not committed";
    if (!checkout->default_branch || checkout->on_default_branch)
        return NULL;
    if (checkout->branch)
        return arena_printf(arena, "it is on the branch %s, and the default branch is %s", checkout->branch,
                            checkout->default_branch);
    return arena_printf(arena, "HEAD is detached, and not at the tip of the default branch, %s",
                        checkout->default_branch);
}

const char *provenance_describe(struct arena *arena, struct run_info *run, const struct checkout *checkout,
                                const struct run_trigger *trigger) {
    if (checkout->state == CHECKOUT_UNREADABLE) {
        run->branch = trigger->branch;
        return arena_printf(arena, "the checkout cannot be read: %s", checkout->problem);
    }
    run->commit = checkout->commit ? checkout->commit : trigger->commit;
    run->dirty = checkout->dirty;
    /* A pull request's workflow may check out its head or its merge, and both are of that branch. */
    bool is_triggers_code = text_equal(run->commit, trigger->commit) || trigger->branch_is_proposed;
    run->branch = trigger->branch && is_triggers_code ? trigger->branch : checkout->branch;
    return trigger->is_workflow ? why_trial_in_workflow(arena, checkout, trigger)
                                : why_trial_by_hand(arena, checkout);
}

const char *provenance_side_branch(struct arena *arena, const struct checkout *checkout,
                                   const struct run_trigger *trigger) {
    struct checkout as_default = *checkout;
    struct run_trigger for_default = *trigger;
    struct run_info run = {0};
    as_default.on_default_branch = true;
    for_default.why_trial = trigger->is_side_branch ? NULL : trigger->why_trial;
    const bool is_trial = provenance_describe(arena, &run, checkout, trigger) != NULL;
    return is_trial && !provenance_describe(arena, &run, &as_default, &for_default) ? run.branch : NULL;
}
