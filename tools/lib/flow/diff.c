#include "flow/diff.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "checkout/revisions.h"
#include "checkout/tree.h"

struct diff {
    struct arena *arena;
    const struct project *project;
    struct diff_request *request;
    struct tree trees[SIDE_COUNT];
    const char *commits[SIDE_COUNT]; /* the head's is NULL for the working files */
    struct strings carried;
};

static int require_commits(const struct project *project, struct error *err) {
    const struct checkout *checkout = &project->checkout;
    if (checkout->state == CHECKOUT_NONE)
        return fail_input(err,
                          "%s is in no git checkout, so it has no other revision; run `git init` and commit "
                          "the code to compare with",
                          project->top);
    if (checkout->state == CHECKOUT_UNREADABLE)
        return fail_input(err, "the checkout cannot be read: %s", checkout->problem);
    if (!checkout->commit)
        return fail_input(err, "%s has no commit yet; commit the code to compare with", project->top);
    return 0;
}

static int resolve_revisions(struct diff *diff, struct error *err) {
    const struct checkout *checkout = &diff->project->checkout;
    const char **head = &diff->commits[SIDE_HEAD], **base = &diff->commits[SIDE_BASE];
    if (diff->request->head && revision_resolve(diff->arena, head, checkout, diff->request->head, err))
        return fail_within(err, "--head");
    if (!diff->request->base)
        return revision_fork_point(diff->arena, base, checkout, *head ? *head : checkout->commit, err);
    return revision_resolve(diff->arena, base, checkout, diff->request->base, err)
               ? fail_within(err, "--base")
               : 0;
}

/* Where a side's commands start: the folder of its tree that the user is in. */
static const char *work_folder(const struct diff *diff, enum side side) {
    return arena_printf(diff->arena, "%s%s", diff->trees[side].folder, diff->project->below);
}

/* A path into the user's checkout, as one that each side finds in its own tree. Others stay as they are. */
static const char *within_tree(const struct diff *diff, const char *path) {
    const struct project *project = diff->project;
    const size_t length = strlen(project->top);
    if (!text_starts_with(path, project->top) || path[length] != '/')
        return path;
    const char *here = arena_printf(diff->arena, "%s%s/", project->top, project->below);
    if (text_starts_with(path, here))
        return arena_printf(diff->arena, "./%s", path + strlen(here));
    struct text relative = {.arena = diff->arena};
    for (const char *slash = project->below; (slash = strchr(slash, '/')); slash++)
        text_add(&relative, "../");
    text_add(&relative, path + length + 1);
    return relative.bytes;
}

static bool side_has(const struct diff *diff, enum side side, const char *path) {
    return *path && *path != '/' && file_exists(path_join(diff->arena, work_folder(diff, side), path));
}

/* A script that is newer than the base could not be measured there at all, so the base borrows it. */
static int use_command(struct diff *diff, struct error *err) {
    struct diff_request *request = diff->request;
    EACH (word, &request->command) {
        const char *path = within_tree(diff, *word);
        /* The interpreter of a virtual environment in the checkout is no part of either side. */
        if (side_has(diff, SIDE_HEAD, path) || !file_exists(*word))
            *word = path;
        if (side_has(diff, SIDE_HEAD, path) && !side_has(diff, SIDE_BASE, path))
            LIST_PUSH(diff->arena, &diff->carried,
                      arena_printf(diff->arena, ".%s/%s", diff->project->below, path));
    }
    const char *program = within_tree(diff, request->command.items[0]);
    bool is_built = *program != '/' && strchr(program, '/') && !strchr(program, ' ') &&
                    !side_has(diff, SIDE_HEAD, program) && !text_starts_with(path_name(program), "python");
    if (is_built && !request->setup)
        return fail_input(
            err, "%s is not in git, so each side must build its own; say how, as in --setup make", program);
    if (is_built)
        request->command.items[0] = program;
    else if (strchr(program, '/') && !strchr(program, ' ') && !side_has(diff, SIDE_HEAD, program))
        request->command.items[0] = project_absolute(diff->arena, diff->project, request->command.items[0]);
    const char *suite = path_join(diff->arena, diff->project->cache, "command.yml");
    LIST_PUSH(diff->arena, &request->plan.suites, suite);
    return local_run_write_suite(diff->arena, suite, &request->command, request->setup, err);
}

/* Each side runs its own suites. But where one of them lacks a suite, as before that is first committed, both
 * run the same: the head's, or else the user's. */
static void use_suites(struct diff *diff) {
    struct strings *suites = &diff->request->plan.suites;
    bool in_both = true;
    EACH (suite, suites) {
        const char *path = within_tree(diff, *suite);
        in_both = in_both && side_has(diff, SIDE_HEAD, path) && side_has(diff, SIDE_BASE, path);
        *suite =
            side_has(diff, SIDE_HEAD, path) ? path : project_absolute(diff->arena, diff->project, *suite);
    }
    diff->request->plan.base_dir = in_both ? work_folder(diff, SIDE_BASE) : NULL;
}

static int enter(const char *folder, struct error *err) {
    return chdir(folder)
               ? fail_input(err, "%s: %s; run this from the top of the checkout", folder, strerror(errno))
               : 0;
}

static int plan_pairs(struct diff *diff, struct local_run *run, struct error *err) {
    struct arena *arena = diff->arena;
    struct diff_request *request = diff->request;
    const char *runs = path_join(arena, diff->project->cache, "runs");
    for (int side = 0; side < SIDE_COUNT; side++) {
        diff->trees[side] =
            (struct tree){path_join(arena, diff->project->cache, side_names[side]), diff->project->top};
        if (tree_switch(arena, &diff->trees[side], diff->commits[side], err))
            return fail_within(err, "cannot check out the %s", side_names[side]);
    }
    if (!request->command.count)
        use_suites(diff);
    else if (use_command(diff, err) ||
             tree_carry(arena, &diff->trees[SIDE_BASE], diff->commits[SIDE_HEAD], &diff->carried, err))
        return -1;
    request->plan.paired = true;
    request->plan.setup = request->setup;
    request->plan.threshold = request->gate.policy.threshold;
    request->plan.metrics = request->gate.policy.metrics;
    if (enter(work_folder(diff, SIDE_HEAD), err))
        return -1;
    int result = local_run_plan(arena, run, &request->plan, runs, err);
    local_runs_forget(arena, runs, NULL);
    return result || enter(project_absolute(arena, diff->project, "."), err) ? -1 : 0;
}

static void add_notes(const struct diff *diff, struct judgement *judgement) {
    EACH (path, &diff->carried)
        JUDGEMENT_ADD(judgement, notes, "The base has no %s, so it ran the head's.", path_name(*path));
    EACH (finding, judgement)
        if (text_equal(finding->row.metric, WHOLE_TIME_METRIC)) {
            judgement_add_caveat(judgement,
                                 "The command reported no measurement, so it was timed whole, start-up "
                                 "included.");
            return;
        }
}

static int measure_and_judge(struct diff *diff, struct judgement *judgement, const char **logs,
                             struct error *err) {
    struct arena *arena = diff->arena;
    struct local_run run;
    struct signals signals;
    struct run_request job = {.deadline_seconds = diff->request->deadline_seconds,
                              .origin = diff->project->top};
    if (plan_pairs(diff, &run, err))
        return -1;
    for (int side = 0; side < SIDE_COUNT; side++)
        job.sides[side] =
            (struct side_options){.folder = work_folder(diff, side),
                                  .state = arena_printf(arena, "%s.state", diff->trees[side].folder)};
    if (signals_watch(&signals, err) || local_run_measure(arena, &run, job, &signals, err))
        return -1;
    struct comparison_request gate = diff->request->gate;
    gate.plan = run.plan_path;
    gate.results = *logs = run.results;
    if (comparison_judge(judgement, &gate, err))
        return -1;
    add_notes(diff, judgement);
    return 0;
}

int diff_run(struct arena *arena, struct judgement *judgement, const char **logs, struct project *project,
             struct diff_request request, struct error *err) {
    struct diff diff = {.arena = arena, .project = project, .request = &request};
    request.gate.waivers = project_waivers(arena, project, request.gate.waivers);
    if (request.command.count && request.plan.suites.count)
        return fail_input(err, "name either suites or a command after --, and not both");
    if (require_commits(project, err) || resolve_revisions(&diff, err) ||
        comparison_check_waivers(arena, &request.gate, err))
        return -1;
    if (!request.command.count && project_choose_suites(arena, project, &request.plan.suites, err))
        return fail_within(err, "name a command, as in `kernlap diff -- python bench.py`, or use a suite");
    int lock = project_take_cache(arena, project, err);
    if (lock < 0)
        return -1;
    int result = measure_and_judge(&diff, judgement, logs, err);
    close(lock);
    return result;
}
