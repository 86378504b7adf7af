/* What comes from a workflow or a server. All of it is only parsed: see offline.h. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../offline.h"
#include "../properties.h"
#include "actions/context.h"
#include "net/url.h"
#include "targets.h"

#define TOKEN_VARIABLE "KERNLAP_FUZZ_TOKEN"
#define API "https://api.invalid"

/* Too long, and too unlike anything else, for a fuzzer to come upon. */
static const char *set_token(struct arena *arena) {
    const char *token = arena_printf(arena, "%0100d", 7);
    setenv(TOKEN_VARIABLE, token, true);
    return token;
}

/* A token never goes to a URL with a login, nor in the clear to a name that only starts like loopback's. */
void fuzz_url(struct trial *trial) {
    const char *url = trial->whole, *token;
    set_token(trial->arena);
    REQUIRE_THAT(!url_is_http(url) || url_is_remote(url), url);
    if (refused(trial, url_take_token(trial->arena, &token, url, TOKEN_VARIABLE, &trial->err), NULL) ||
        !token)
        return;
    const char *origin = url_origin(trial->arena, url), *host = strstr(origin, "://") + strlen("://");
    REQUIRE_THAT(strncasecmp(url, origin, (size_t)(host - origin)) == 0 && !strpbrk(host, "@/?#"), url);
    if (strlen("http://") == (size_t)(host - origin)) {
        const char *end = host + (*host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":"));
        REQUIRE_THAT(url_is_loopback(trial->arena, url) && (!*end || *end == ':'), url);
    }
}

/* The parts are the event's file, $GITHUB_REF and $GITHUB_EVENT_NAME. */
void fuzz_event(struct trial *trial) {
    setenv("GITHUB_EVENT_PATH", trial_file(trial, "event.json"), true);
    const char *ref = trial_part(trial).bytes, *event = trial_part(trial).bytes;
    setenv("GITHUB_REF", ref, true);
    setenv("GITHUB_EVENT_NAME", event, true);
    setenv("GITHUB_API_URL", API, true);
    setenv("GITHUB_REPOSITORY", "owner/name", true);
    struct run_info run = {0};
    struct comment_target target = {0};
    struct run_trigger trigger = actions_describe_run(trial->arena, &run);
    REQUIRE_THAT(trigger.why_trial || !text_starts_with(event, "pull_request"), event);
    REQUIRE_SUCCESS(trial, actions_describe_pull_request(trial->arena, &target, &trial->err));
    REQUIRE(target.pull_request >= 0);
}

/* The parts are the server's replies. Whatever they say, no request leaves the API, and the waiting ends. */
void fuzz_comment(struct trial *trial) {
    const double longest_wait_for_one = 301;
    const char *token = set_token(trial->arena);
    size_t most_replies = trial->rest.length / strlen("\n====\n") + 1;
    struct comment_target target = {{API, "owner/name", TOKEN_VARIABLE, NULL}, 1, .key = "key"};
    enum comment_outcome outcome;
    offline_answer_from(trial, API);
    if (comment_publish(trial->arena, &target, "report", &outcome, &trial->err))
        REQUIRE_THAT(trial->err.status == EXIT_INFRASTRUCTURE && *trial->err.message &&
                         !strstr(trial->err.message, token),
                     trial->err.message);
    REQUIRE(offline_seconds_slept() <= longest_wait_for_one * (double)most_replies);
}
