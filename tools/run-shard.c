#include <stdlib.h>
#include <unistd.h>

#include "actions/context.h"
#include "actions/outputs.h"
#include "base/clock.h"
#include "base/program.h"
#include "checkout/commits.h"
#include "run/runner.h"

struct settings {
    const char *plan, *inquiry;
    struct run_request request;
    int shard_number;
    bool count_job_time;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"plan", "PLAN", OPTION_TEXT, AT(plan), "the plan that compute-matrix wrote", .takes = TAKES_FILE},
    {"inquiry", "FILE", OPTION_TEXT, AT(inquiry), "or the suspects that compare-results --nominate wrote",
     .takes = TAKES_FILE},
    {"shard", "ID", OPTION_TEXT, AT(request.shard), "a shard's id, or all"},
    {"shard-number", "N", OPTION_COUNT, AT(shard_number),
     "or its place in the job matrix, from 1, as for a job array"},
    {"out", "DIR", OPTION_TEXT, AT(request.folder), "where to record the results and logs",
     .takes = TAKES_FOLDER},
    {"deadline", "TIME", OPTION_DURATION, AT(request.deadline_seconds),
     "stop this long after starting, such as 5h40m (default: the plan's)"},
    {"count-job-time", NULL, OPTION_FLAG, AT(count_job_time),
     "in a job with the plan's timeout-minutes, allow for the time that it has used"},
    {"spread", NULL, OPTION_FLAG, AT(request.spread),
     "run a unit on each visible GPU at once; each sees only its own"},
    {"base-dir", "DIR", OPTION_TEXT, AT(request.sides[SIDE_BASE].folder),
     "paired: where the base's commands run", .takes = TAKES_FOLDER},
    {"base-env", "K=V", OPTION_REPEATED, AT(request.sides[SIDE_BASE].env),
     "paired: a variable for the base; may be repeated"},
    {"head-dir", "DIR", OPTION_TEXT, AT(request.sides[SIDE_HEAD].folder),
     "paired: where the head's commands run", .takes = TAKES_FOLDER},
    {"head-env", "K=V", OPTION_REPEATED, AT(request.sides[SIDE_HEAD].env),
     "paired: a variable for the head; may be repeated"},
};

static const struct command_spec command = {
    "run-shard",
    "--plan PLAN --shard ID|all --out DIR [options]\n--inquiry FILE --shard ID|all --out DIR [options]",
    "Runs a shard's units, each in its own process, and records each result as it comes.\n"
    "Run again with the same DIR, it runs only the units that have not succeeded.\n"
    "With --inquiry it confirms and bisects slowdowns, by building older commits of this checkout.",
    options,
    COUNT_OF(options),
    "KERNLAP_LOCK_FILE names the file on which this host's jobs take turns at a device.\n"
    "KERNLAP_SPOOL names where commands' files wait to be masked (default: $TMPDIR).\n\n"
    "Exit status: 0 every unit is ok or skipped, 1 some unit is not, 2 bad input, 3 a disk fault.\n"
    "An inquiry exits 0 whatever it finds.",
};

static int choose_shard(struct arena *arena, struct run_request *request, const struct plan *plan, int number,
                        struct error *err) {
    const struct shards jobs = shards_needing_jobs(arena, &plan->shards);
    if ((size_t)number > jobs.count)
        return fail_input(err, "--shard-number %d: the plan has %zu job%s", number, jobs.count,
                          plural(jobs.count));
    if (number)
        request->shard = jobs.items[number - 1].id;
    return 0;
}

static int inquire(struct arena *arena, const struct settings *settings, struct run_request *request,
                   struct signals *signals, struct error *err) {
    const char *job_folder = request->in_workflow ? getenv("RUNNER_TEMP") : NULL;
    struct inquiry inquiry;
    struct project project;
    if (inquiry_load(arena, &inquiry, settings->inquiry, err) ||
        choose_shard(arena, request, &inquiry.plan, settings->shard_number, err) ||
        (job_folder ? project_find_for_job(arena, &project, job_folder, err)
                    : project_find(arena, &project, err)))
        return -1;
    if (request->in_workflow)
        commits_fetch_ancestors(arena, project.top, inquiry.plan.run.commit);
    int lock = project_take_cache(arena, &project, err);
    if (lock < 0)
        return -1;
    int result = runner_inquire(arena, *request, &inquiry, &project, signals, err);
    close(lock);
    return result;
}

static int run_shard(struct arena *arena, const struct settings *settings, struct error *err) {
    struct signals signals;
    struct plan plan;
    struct run_request request = settings->request;
    if (settings->plan && settings->inquiry)
        return fail_input(err, "give either --plan or --inquiry, and not both");
    if (request.shard && settings->shard_number)
        return fail_input(err, "give either --shard or --shard-number, and not both");
    if ((!settings->plan && !settings->inquiry) || (!request.shard && !settings->shard_number) ||
        !request.folder)
        return fail_input(err, "--plan, --shard and --out are all needed; see run-shard --help");
    if ((settings->plan && plan_load(arena, &plan, settings->plan, err)) || signals_watch(&signals, err))
        return -1;
    say_without_waiting();
    request.in_workflow = actions_in_workflow();
    request.job_attempt = actions_job_attempt();
    request.job_seconds_used = settings->count_job_time ? actions_job_seconds() : 0;
    if (settings->inquiry)
        return inquire(arena, settings, &request, &signals, err);
    request.plan = &plan;
    if (choose_shard(arena, &request, &plan, settings->shard_number, err))
        return -1;
    struct strings problems = {0};
    int status = runner_run(arena, &request, &signals, &problems, err);
    actions_annotate_errors(&problems);
    return status;
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(run_shard(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {.request.started = clock_seconds()};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
