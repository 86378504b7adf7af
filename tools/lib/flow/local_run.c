#include "flow/local_run.h"

#include <string.h>

#include "actions/context.h"
#include "actions/outputs.h"
#include "base/clock.h"
#include "base/draft.h"
#include "base/hash.h"
#include "base/program.h"
#include "results/results.h"
#include "run/progress.h"
#include "run/shell.h"

enum { KEPT_RUNS = 5 };

static int require_one_platform(struct arena *arena, const struct plan *plan, struct error *err) {
    struct strings platforms = {0};
    EACH (shard, &plan->shards)
        if (!strings_contain(&platforms, shard->platform))
            LIST_PUSH(arena, &platforms, shard->platform);
    if (platforms.count > 1)
        return fail_input(err,
                          "the suite is for the platforms %s; say which this machine is, with --platform",
                          strings_join(arena, &platforms, ", "));
    return 0;
}

int local_run_plan(struct arena *arena, struct local_run *run, const struct plan_request *request,
                   const char *parent, struct error *err) {
    struct advice about_jobs; /* a workflow's limits do not bind this machine */
    struct plan_request local = *request;
    local.is_local = true;
    if (planning_make(arena, &run->plan, &about_jobs, &local, err) ||
        require_one_platform(arena, &run->plan, err))
        return -1;
    int64_t now = date_now();
    run->folder = arena_printf(arena, "%s/%s-%03d-%.4s", parent, date_stamp(arena, now), (int)(now % 1000),
                               hash_text(arena, hash_unique()));
    run->plan_path = path_join(arena, run->folder, "plan.json");
    run->results = path_join(arena, run->folder, "results");
    return plan_save(arena, &run->plan, run->plan_path, err);
}

int local_run_measure(struct arena *arena, struct local_run *run, struct run_request job,
                      struct signals *signals, struct error *err) {
    struct strings problems = {0};
    job.plan = &run->plan;
    job.shard = ALL_SHARDS;
    job.folder = run->results;
    job.started = clock_seconds();
    job.in_workflow = actions_in_workflow();
    job.job_attempt = actions_job_attempt();
    progress_be_brief();
    if (runner_run(arena, &job, signals, &problems, err) < 0)
        return -1;
    return results_open(arena, &run->record, &run->plan, run->results, err);
}

const char *local_run_inquire(struct arena *arena, const struct local_run *run, struct inquiry *inquiry,
                              const struct project *project, struct signals *signals) {
    const struct run_request job = {
        .shard = ALL_SHARDS, .folder = path_join(arena, run->folder, "inquiry"), .started = clock_seconds()};
    struct error err;
    if (signals->received)
        error_set(&err, EXIT_VERDICT, "the run was cancelled");
    else if (runner_inquire(arena, job, inquiry, project, signals, &err) == 0)
        return job.folder;
    else
        say("warning: the older commits could not be measured: %s", err.message);
    EACH (suspect, &inquiry->suspects)
        if (suspect->incident.evidence.unfinished)
            suspect->incident.evidence.reason = arena_copy(arena, err.message);
    return job.folder;
}

void local_runs_forget(struct arena *arena, const char *parent, const char *unless) {
    struct strings folders = paths_matching(arena, path_join(arena, path_as_pattern(arena, parent), "*"));
    for (size_t i = 0; i + KEPT_RUNS < folders.count; i++)
        if (!unless || !file_exists(path_join(arena, folders.items[i], unless)))
            folder_remove(folders.items[i]);
}

const char *command_title(struct arena *arena, const struct strings *command) {
    static const char *const launchers[] = {"python", "bash",     "sh",     "env", "uv",
                                            "run",    "torchrun", "mpirun", "node"};
    EACH (word, command) {
        const char *name = path_name(*word);
        bool passed_over = **word == '-' || strchr(*word, '=') || text_starts_with(name, "python3");
        for (size_t i = 0; i < COUNT_OF(launchers); i++)
            passed_over |= text_equal(name, launchers[i]);
        if (!passed_over)
            return text_slug(arena, arena_copy_bytes(arena, name, strcspn(name, ". ")), 40);
    }
    return "benchmark";
}

int local_run_write_suite(struct arena *arena, const char *path, const struct strings *command,
                          const char *setup, struct error *err) {
    const char *suite = arena_printf(arena,
                                     "{\"suite\": \"command\", \"variants\": [%s], \"format\": \"" AUTO_FORMAT
                                     "\",\n \"command\": %s%s%s}\n",
                                     codec_quote(arena, command_title(arena, command)),
                                     codec_quote(arena, shell_script_of(arena, command)),
                                     setup ? ",\n \"setup\": " : "", setup ? codec_quote(arena, setup) : "");
    return file_replace(path, suite, strlen(suite), err);
}
