#include "actions/context.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "notify/webhook.h"

enum { LARGEST_EVENT = 32 << 20 };

struct repository {
    const char *default_branch;
};

struct pull_request {
    int number;
};

/* Of an event that is about something else, which may in turn be about a pull request. */
struct subject {
    const char *pull_request, *event;
};

struct event {
    struct subject issue, workflow_run;
    struct repository repository;
    struct pull_request pull_request;
    int number;
};

#define RECORD repository
static const struct field repository_fields[] = {FIELD("default_branch", TEXT, OPTIONAL, default_branch)};
static const struct schema repository_schema = SCHEMA(repository_fields);
#undef RECORD

#define RECORD pull_request
static const struct field pull_request_fields[] = {FIELD("number", COUNT, OPTIONAL, number)};
static const struct schema pull_request_schema = SCHEMA(pull_request_fields);
#undef RECORD

#define RECORD subject
static const struct field subject_fields[] = {FIELD("pull_request", JSON, OPTIONAL, pull_request),
                                              FIELD("event", TEXT, OPTIONAL, event)};
static const struct schema subject_schema = SCHEMA(subject_fields);
#undef RECORD

#define RECORD event
static const struct field event_fields[] = {
    FIELD_OF("issue", OBJECT, OPTIONAL, issue, &subject_schema),
    FIELD_OF("workflow_run", OBJECT, OPTIONAL, workflow_run, &subject_schema),
    FIELD_OF("repository", OBJECT, OPTIONAL, repository, &repository_schema),
    FIELD_OF("pull_request", OBJECT, OPTIONAL, pull_request, &pull_request_schema),
    FIELD("number", COUNT, OPTIONAL, number),
};
static const struct schema event_schema = SCHEMA(event_fields);

static const char *variable(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

bool actions_in_workflow(void) {
    return text_equal(getenv("GITHUB_ACTIONS"), "true");
}

static struct event read_event(struct arena *arena) {
    const char *path = variable("GITHUB_EVENT_PATH", NULL);
    struct text json = {.arena = arena};
    struct event event = {0};
    struct error unused;
    if (!path || file_read(&json, path, LARGEST_EVENT, &unused) ||
        codec_read(arena, NULL, &event_schema, &event, text_string(&json), json.length, &unused))
        return (struct event){0};
    return event;
}

static bool is_pull_request_event(const char *name) {
    return name && text_starts_with(name, "pull_request");
}

/* A comment on a pull request, or the end of its workflow, starts a workflow on the default branch. */
static const char *why_trial(struct arena *arena, const char *event_name, const char *ref,
                             bool *is_side_branch) {
    struct event event = read_event(arena);
    if (is_pull_request_event(event_name) || event.issue.pull_request ||
        is_pull_request_event(event.workflow_run.event))
        return "it is for a pull request";
    if (!ref || text_equal(event_name, "schedule")) /* which only ever runs on the default branch */
        return NULL;
    const char *wanted = event.repository.default_branch;
    bool is_default = wanted ? text_equal(ref, arena_printf(arena, "refs/heads/%s", wanted))
                             : text_equal(ref, "refs/heads/main") || text_equal(ref, "refs/heads/master");
    *is_side_branch = !is_default && text_starts_with(ref, "refs/heads/");
    return is_default ? NULL
                      : arena_printf(arena, "the workflow is for %s, and not for the default branch", ref);
}

static const char *repository_page(struct arena *arena, const char *repository) {
    const char *server = text_hide_url_secrets(arena, variable("GITHUB_SERVER_URL", "https://github.com"));
    return arena_printf(arena, "%s/%s", server, repository);
}

struct run_trigger actions_describe_run(struct arena *arena, struct run_info *run) {
    const char *id = variable("GITHUB_RUN_ID", NULL), *repository = variable("GITHUB_REPOSITORY", NULL);
    const char *ref = variable("GITHUB_REF", NULL), *proposed = variable("GITHUB_HEAD_REF", NULL);
    run->id = id ? id : run->id;
    run->event = variable("GITHUB_EVENT_NAME", NULL);
    if (id && repository)
        run->url = arena_printf(arena, "%s/actions/runs/%s", repository_page(arena, repository), id);
    run->pull_request = read_event(arena).pull_request.number;
    bool is_side_branch = false;
    const char *why = why_trial(arena, run->event, ref, &is_side_branch);
    return (struct run_trigger){.is_workflow = ref || run->event,
                                .commit = variable("GITHUB_SHA", NULL),
                                .branch = proposed ? proposed : variable("GITHUB_REF_NAME", NULL),
                                .branch_is_proposed = proposed != NULL,
                                .is_side_branch = is_side_branch,
                                .why_trial = why};
}

int actions_describe_repository(struct arena *arena, struct github_address *address, struct error *err) {
    address->api = variable("GITHUB_API_URL", NULL);
    address->repository = variable("GITHUB_REPOSITORY", NULL);
    address->token_variable =
        variable("GITHUB_TOKEN", NULL) || !variable("GH_TOKEN", NULL) ? "GITHUB_TOKEN" : "GH_TOKEN";
    if (!address->api || !address->repository)
        return fail_input(err, "outside a workflow, set $GITHUB_API_URL and $GITHUB_REPOSITORY");
    address->home = repository_page(arena, address->repository);
    return 0;
}

int actions_describe_pull_request(struct arena *arena, struct comment_target *target, struct error *err) {
    struct run_info run = {0};
    struct event event = read_event(arena);
    const char *ref = variable("GITHUB_REF", "");
    actions_describe_run(arena, &run);
    target->run_url = run.url;
    int in_ref = text_starts_with(ref, "refs/pull/")
                     ? (int)(strtol(ref + strlen("refs/pull/"), NULL, 10) & INT_MAX)
                     : 0;
    if (!target->pull_request)
        target->pull_request = event.pull_request.number ? event.pull_request.number
                               : event.number            ? event.number
                                                         : in_ref;
    return actions_describe_repository(arena, &target->github, err);
}

int actions_job_attempt(void) {
    struct error unused;
    int attempt;
    return count_parse(&attempt, variable("GITHUB_RUN_ATTEMPT", ""), 1, INT_MAX - 1, &unused) ? 0 : attempt;
}

static double age_of(const char *path) {
    struct statx info;
    if (!path || statx(AT_FDCWD, path, 0, STATX_BTIME | STATX_MTIME, &info))
        return 0;
    bool born_earlier = info.stx_mask & STATX_BTIME && info.stx_btime.tv_sec < info.stx_mtime.tv_sec;
    return (double)date_now() / 1000 - (double)(born_earlier ? info.stx_btime : info.stx_mtime).tv_sec;
}

/* GitHub does not tell a step when its job began. But the runner makes its folder of actions anew as it sets
 * a job up, before it pulls any container, and writes the event's file before the first step. That
 * file is second best: an earlier job's may have survived, and been written over. */
double actions_job_seconds(void) {
    struct arena scratch = {0};
    const char *temporary = variable("RUNNER_TEMP", NULL);
    const char *actions = temporary ? path_join(&scratch, temporary, "../_actions") : NULL;
    double seconds = age_of(actions && file_exists(actions) ? actions : variable("GITHUB_EVENT_PATH", NULL));
    arena_free(&scratch);
    return fmax(seconds, 0);
}

bool actions_is_private(const char *name) {
    static const char *const names[] = {
        "GITHUB_TOKEN",   "GH_TOKEN",     "GITHUB_OUTPUT",       "GITHUB_ENV",
        "GITHUB_PATH",    "GITHUB_STATE", "GITHUB_STEP_SUMMARY", "ACTIONS_RUNTIME_TOKEN",
        WEBHOOK_VARIABLE,
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return true;
    return text_starts_with(name, "ACTIONS_ID_TOKEN_") ||
           (text_starts_with(name, "KERNLAP_") && strstr(name, "TOKEN"));
}
