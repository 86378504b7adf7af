#include "flow/diff.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/program.h"
#include "checkout/commits.h"
#include "checkout/own_paths.h"
#include "checkout/revisions.h"
#include "checkout/run_git.h"
#include "flow/bisect.h"
#include "run/side_trees.h"
#include "suite/suite.h"

struct diff {
    struct arena *arena;
    const struct project *project;
    struct diff_request *request;
    const char *commits[SIDE_COUNT]; /* the head's is NULL for the working files */
    struct strings borrowed;         /* files of the command that the base lacks */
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
    const struct diff_request *request = diff->request;
    const char **head = &diff->commits[SIDE_HEAD], **base = &diff->commits[SIDE_BASE];
    if (request->head && revision_resolve(diff->arena, head, checkout, request->head, err))
        return fail_within(err, request->bisects ? "--bad" : "--head");
    if (!request->base)
        return revision_fork_point(diff->arena, base, checkout, *head ? *head : checkout->commit, err);
    if (revision_resolve(diff->arena, base, checkout, request->base, err))
        return fail_within(err, request->bisects ? "--good" : "--base");
    if (request->bisects && !commits_between(diff->arena, diff->project->top, *base, *head).count)
        return fail_input(err,
                          "--good %s must come before --bad %s in the history; if this clone is shallow, "
                          "run `git fetch --unshallow`",
                          request->base, request->head);
    return 0;
}

/* Where a side's commands start: the folder of its tree that the user is in. */
static const char *work_folder(const struct diff *diff, enum side side) {
    return side_tree_options(diff->arena, diff->project, side).folder;
}

/* A word whose paths lead each side to its own files, and both to the same ones outside the checkout. */
static const char *for_either_side(const struct diff *diff, const char *word) {
    char folder[PATH_MAX];
    if (text_starts_with(word, "../") && realpath(path_folder(diff->arena, word), folder))
        word = path_join(diff->arena, folder, path_name(word));
    return own_paths_relative(diff->arena, diff->project, word);
}

static bool side_has(const struct diff *diff, enum side side, const char *path) {
    return *path && *path != '/' && file_exists(path_join(diff->arena, work_folder(diff, side), path));
}

/* As opposed to one that an earlier build has left there, or that is a submodule's. */
static bool is_source_of_head(const struct diff *diff, const char *path) {
    return side_has(diff, SIDE_HEAD, path) &&
           git_line(diff->arena, work_folder(diff, SIDE_HEAD),
                    GIT_WORDS("--literal-pathspecs", "ls-files", "--", path));
}

/* A script that is newer than the base could not be measured there at all, so the base borrows it. */
static int use_command(struct diff *diff, struct error *err) {
    struct diff_request *request = diff->request;
    own_paths_activate_python(diff->arena, diff->project, &request->command);
    EACH (word, &request->command) {
        *word = for_either_side(diff, *word);
        if (!side_has(diff, SIDE_BASE, *word) && is_source_of_head(diff, *word))
            LIST_PUSH(diff->arena, &diff->borrowed, *word);
    }
    if (side_tree_carry(diff->arena, diff->project, SIDE_BASE, diff->commits[SIDE_HEAD], &diff->borrowed,
                        err))
        return -1;
    const char *suite = path_join(diff->arena, diff->project->cache, "command.yml");
    LIST_PUSH(diff->arena, &request->plan.suites, suite);
    return local_run_write_suite(diff->arena, suite, &request->command, request->setup, err);
}

static int require_program(const struct diff *diff, struct error *err) {
    const struct diff_request *request = diff->request;
    if (!request->command.count || request->setup)
        return 0;
    const char *program = request->command.items[0];
    bool is_in_checkout = *program != '/' && strchr(program, '/') && !strpbrk(program, " =");
    if (is_in_checkout && !side_has(diff, SIDE_HEAD, program))
        return fail_input(
            err, "%s is not in git, so each side must build its own; say how, as in --setup make", program);
    return 0;
}

/* Those who know `git diff` name a revision in this place, and others forget the dashes. */
static int refuse_absent_suite(const struct diff *diff, const char *word, struct error *err) {
    const char *commit;
    bool is_range = strstr(word, "..") && !strstr(word, "../");
    if (is_range ||
        revision_resolve(diff->arena, &commit, &diff->project->checkout, word, &(struct error){0}) == 0)
        return fail_input(err, "there is no suite \"%s\"; name revisions with %s", word,
                          diff->request->bisects ? "--good and --bad" : "--base and --head");
    return fail_input(
        err, "there is no suite \"%s\"; a command goes after --, as in `kernlap diff -- python bench.py`",
        word);
}

static int enter(const char *folder, struct error *err) {
    return chdir(folder)
               ? fail_input(err, "%s: %s; run this from the top of the checkout", folder, strerror(errno))
               : 0;
}

/* --carry stands in for the suites' own `carry`. */
static int carry_for_suites(const struct diff *diff, struct error *err) {
    const struct plan_request *request = &diff->request->plan;
    struct workload workload;
    if (diff->request->carry.count)
        return 0;
    if (suites_resolve(diff->arena, &workload, &request->suites, &request->selection, err))
        return -1;
    EACH (suite, &workload.fixtures)
        if (side_tree_carry(diff->arena, diff->project, SIDE_BASE, diff->commits[SIDE_HEAD], &suite->carry,
                            err))
            return -1;
    return 0;
}

/* Each side runs its own suites. But where one of them lacks a suite, as before that is first committed, both
 * run the same: the head's, or else the user's. */
static int use_suites(struct diff *diff, struct error *err) {
    struct strings *suites = &diff->request->plan.suites;
    EACH (suite, suites) {
        const char *path = for_either_side(diff, *suite);
        bool in_head = side_has(diff, SIDE_HEAD, path);
        if (!in_head && !file_exists(*suite))
            return refuse_absent_suite(diff, *suite, err);
        *suite = in_head ? path : project_absolute(diff->arena, diff->project, *suite);
    }
    if (enter(work_folder(diff, SIDE_HEAD), err) || carry_for_suites(diff, err))
        return -1;
    diff->request->plan.base_dir = work_folder(diff, SIDE_BASE);
    EACH (suite, suites)
        if (!side_has(diff, SIDE_BASE, *suite))
            diff->request->plan.base_dir = NULL;
    return 0;
}

static int check_out_sides(struct diff *diff, struct error *err) {
    EACH (path, &diff->request->carry)
        *path = own_paths_relative(diff->arena, diff->project, *path);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct tree tree = side_tree(diff->arena, diff->project, side);
        if (tree_switch(diff->arena, &tree, diff->commits[side], err))
            return fail_within(err, "cannot check out the %s", side_names[side]);
        if (side_tree_carry(diff->arena, diff->project, side, NULL, &diff->request->carry, err))
            return -1;
    }
    return 0;
}

static int plan_pairs(struct diff *diff, struct local_run *run, struct error *err) {
    struct arena *arena = diff->arena;
    struct diff_request *request = diff->request;
    const char *runs = path_join(arena, diff->project->cache, "runs");
    if (request->setup)
        request->setup = own_paths_relative(arena, diff->project, request->setup);
    if (check_out_sides(diff, err) ||
        (request->command.count ? use_command(diff, err) : use_suites(diff, err)))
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
    EACH (path, &diff->borrowed)
        JUDGEMENT_ADD(judgement, notes, "The base has no %s, so it ran the head's.", path_name(*path));
    EACH (finding, judgement)
        if (text_equal(finding->row.metric, WHOLE_TIME_METRIC)) {
            judgement_add_caveat(
                judgement,
                "The command reported no measurement, so it was timed whole, start-up "
                "included. To compare the times that it prints, let `kernlap init` write a suite.");
            return;
        }
}

static int prepare_sides(const struct diff *diff, const struct plan *plan, struct run_request *job,
                         struct error *err) {
    struct arena *arena = diff->arena;
    const char *stray = plan_path_into_checkout(arena, diff->project, plan);
    if (stray)
        return fail_input(err,
                          "the suite has a path into your checkout, so both sides would measure that; "
                          "make it relative, in: %s",
                          text_shorten(arena, stray, 200));
    for (int side = 0; side < SIDE_COUNT; side++) {
        const bool has_own = side == SIDE_BASE && plan->paired.has_base;
        /* A bisection's every step rests on this verdict, so it trusts no earlier build. */
        if (side_tree_clean(arena, diff->project, side,
                            has_own ? &plan->paired.base_fixtures : &plan->fixtures, diff->request->bisects,
                            err))
            return -1;
        job->sides[side] = side_tree_options(arena, diff->project, side);
    }
    return require_program(diff, err);
}

static int measure_and_judge(struct diff *diff, struct judgement *judgement, const char **logs,
                             struct error *err) {
    struct arena *arena = diff->arena;
    const struct diff_request *request = diff->request;
    const double started = clock_seconds();
    struct local_run run;
    struct signals signals;
    struct run_request job = {.deadline_seconds = request->deadline_seconds, .origin = diff->project->top};
    if (plan_pairs(diff, &run, err) || prepare_sides(diff, &run.plan, &job, err))
        return -1;
    git_forget_repository();
    if (signals_watch(&signals, err) || local_run_measure(arena, &run, job, &signals, err))
        return -1;
    struct comparison_request gate = request->gate;
    gate.plan = run.plan_path;
    gate.results = *logs = run.results;
    if (comparison_judge(judgement, &gate, err))
        return -1;
    add_notes(diff, judgement);
    if (!request->bisects)
        return 0;
    EACH (suite, &run.plan.fixtures) {
        if (request->carry.count)
            suite->carry = (struct strings){0};
        EACH (path, &diff->borrowed)
            LIST_PUSH(arena, &suite->carry, *path);
    }
    const double seconds_left =
        request->deadline_seconds > 0 ? request->deadline_seconds - (clock_seconds() - started) : INFINITY;
    const struct bisection bisection = {&run,
                                        diff->project,
                                        {diff->commits[SIDE_BASE], diff->commits[SIDE_HEAD]},
                                        &request->gate.policy,
                                        request->command,
                                        request->carry,
                                        fmax(seconds_left, 0)};
    bisect_findings(judgement, &bisection, &signals);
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
    bool wants_default = !request.command.count && !request.plan.suites.count;
    if (wants_default && !file_exists(path_join(arena, project->top, DEFAULT_SUITE)))
        return fail_input(err,
                          "there is no " DEFAULT_SUITE
                          " in %s; name a command, as in `kernlap diff -- python "
                          "bench.py`, or write a suite with `kernlap init`",
                          project->top);
    if (wants_default && project_choose_suites(arena, project, &request.plan.suites, err))
        return -1;
    int lock = project_take_cache(arena, project, err);
    if (lock < 0)
        return -1;
    int result = measure_and_judge(&diff, judgement, logs, err);
    close(lock);
    return result;
}
