#include "flow/night.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/hash.h"
#include "base/program.h"
#include "flow/dashboard.h"
#include "results/results.h"

/* A run's folder has this file until the run is stored. It tells which store the run is meant for. */
#define UNSTORED_FILE "unstored"

static const char *note_for(struct arena *arena, const struct store_address *store) {
    return hash_text(arena, hash_add(hash_add(HASH_START, store->location), store->refs));
}

static int note_unstored(struct arena *arena, const struct local_run *run, const struct store_address *store,
                         struct error *err) {
    const char *note = note_for(arena, store);
    return file_replace(path_join(arena, run->folder, UNSTORED_FILE), note, strlen(note), err);
}

static int store_run(struct arena *arena, const char *folder, struct record *record,
                     const struct store_address *store, struct error *err) {
    struct store_changes changes;
    if (store_add(store, &(struct records){record, 1, 1}, &changes, err))
        return fail_within(err, "the run is kept in %s, and the next `kernlap run` will store it", folder);
    unlink(path_join(arena, folder, UNSTORED_FILE));
    return 0;
}

/* An earlier night may have been killed, or its store out of reach. Storing a run twice changes nothing. */
static void store_leftovers(struct arena *arena, const char *runs, const struct store_address *store) {
    const char *own_note = note_for(arena, store);
    struct strings notes =
        paths_matching(arena, path_join(arena, path_as_pattern(arena, runs), "*/" UNSTORED_FILE));
    EACH (path, &notes) {
        const char *folder = path_folder(arena, *path), *results = path_join(arena, folder, "results");
        struct text note = {.arena = arena};
        struct record record;
        struct error err;
        if (file_read(&note, *path, PATH_MAX, &err) || !text_equal(note.bytes, own_note))
            continue;
        if (folder_make(results, &err) ||
            results_open_planned(arena, &record, path_join(arena, folder, "plan.json"), results, &err) ||
            store_run(arena, folder, &record, store, &err))
            say("warning: %s", err.message);
        else
            say("stored what run %s had measured before it broke off", record.run.id);
    }
}

/* The dashboard is a convenience, and its failure changes no verdict. */
static const char *build_dashboard(struct arena *arena, const struct project *project,
                                   const struct night_request *request) {
    const struct dashboard_request site = {
        .store = request->plan.store,
        .site = {.title = path_name(project->top), .policy = request->gate.policy},
        .out = path_join(arena, project->data, "dashboard"),
        .waivers = request->gate.waivers};
    struct error err;
    if (dashboard_build(arena, &site, &err) == 0)
        return path_join(arena, site.out, "index.html");
    say("warning: the dashboard was not built: %s", err.message);
    return NULL;
}

/* Judges the stored run, and first measures whatever it leaves in doubt. */
static int judge_night(struct judgement *judgement, const struct project *project,
                       const struct local_run *run, const struct night_request *request,
                       struct signals *signals, struct error *err) {
    struct arena *arena = judgement->arena;
    struct inquiry inquiry;
    struct error fault;
    if (inquiry_open(judgement, &inquiry, request->gate, &request->inquiry, err))
        return -1;
    if (!inquiry.suspects.count)
        return 0;
    const char *answers = path_join(arena, run->folder, "no-answers");
    int lock = project_take_cache(arena, project, &fault);
    if (lock >= 0) {
        say("the run is stored; measuring %zu suspect%s against older commits", inquiry.suspects.count,
            plural(inquiry.suspects.count));
        answers = local_run_inquire(arena, run, &inquiry, project, signals);
        close(lock);
    } else {
        say("warning: the older commits could not be measured: %s", fault.message);
    }
    *judgement = (struct judgement){.arena = arena};
    return inquiry_close(judgement, &inquiry, answers, request->gate, err);
}

int night_run(struct arena *arena, struct night *night, struct project *project, struct night_request request,
              struct error *err) {
    const struct store_address store = project_store(arena, project, request.plan.store);
    const char *runs = path_join(arena, project->data, "runs");
    struct local_run run;
    struct signals signals;
    request.plan.store = request.gate.store = store;
    request.gate.waivers = project_waivers(arena, project, request.gate.waivers);
    if (project_choose_suites(arena, project, &request.plan.suites, err) ||
        comparison_check_waivers(arena, &request.gate, err))
        return -1;
    store_leftovers(arena, runs, &store);
    if (local_run_plan(arena, &run, &request.plan, runs, err))
        return -1;
    if (!run.plan.shards.count)
        return fail_input(err, "there is nothing to run: the store lacks no unit");

    const struct run_request job = {
        .deadline_seconds = request.deadline_seconds, .spread = request.spread, .protects_python = true};
    if (note_unstored(arena, &run, &store, err) || signals_watch(&signals, err) ||
        local_run_measure(arena, &run, job, &signals, err) ||
        store_run(arena, run.folder, &run.record, &store, err))
        return -1;
    local_runs_forget(arena, runs, UNSTORED_FILE);

    *night = (struct night){.judgement.arena = arena, .logs = run.results};
    request.gate.plan = run.plan_path;
    request.gate.results = run.results;
    if (judge_night(&night->judgement, project, &run, &request, &signals, err))
        return -1;
    if (!signals_arrived(&signals))
        telling_run(arena, &(struct telling_request){store, request.issues});
    night->dashboard = signals.received ? NULL : build_dashboard(arena, project, &request);
    return 0;
}
