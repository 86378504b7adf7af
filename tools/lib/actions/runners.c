#include "actions/runners.h"

#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "actions/context.h"
#include "base/quantity.h"

#define LONGEST_HOSTED_JOB (6 * HOUR)
#define LONGEST_JOB (5 * 24 * HOUR)

/* By one of GitHub's standard labels, standing alone. Its larger runners have names that their owner chose.
 */
static bool is_hosted(const char *runs_on_json) {
    const char *label = runs_on_json + (*runs_on_json == '[');
    return fnmatch("\"ubuntu-@(latest|slim|??.04|??.04-arm)\"?(])", label, FNM_EXTMATCH) == 0;
}

int runners_check_job_limit(struct arena *arena, const struct platform *platform, bool may_be_local,
                            struct error *err) {
    const bool hosted =
        is_hosted(platform->sites.items[0].runs_on) && (!may_be_local || actions_in_workflow());
    if (platform->job_limit <= (hosted ? LONGEST_HOSTED_JOB : LONGEST_JOB))
        return 0;
    return fail_input(err, "platform \"%s\" has a job-limit of %s, but GitHub ends %s", platform->name,
                      duration_text(arena, platform->job_limit),
                      hosted ? "a job on its own runners after 6h; lower it, or name yours in \"runs-on\""
                             : "every job after 5 days; lower it");
}

/* The variable that picks a GPU in a container that is given all of the host's, or NULL. One that is given
 * some numbers them anew, so the runner's choice would hide them. */
static const char *choosing_variable(const char *options) {
    if (fnmatch("*--gpus[ =]all?( *)", options, FNM_EXTMATCH) == 0)
        return "CUDA_VISIBLE_DEVICES";
    return strstr(options, "/dev/kfd") && !strstr(options, "renderD") ? "ROCR_VISIBLE_DEVICES" : NULL;
}

void runners_pass_gpu_to_container(struct arena *arena, struct platform *platform) {
    if (!platform->container || platform->runners < 2 || strstr(platform->container, "_VISIBLE_DEVICES"))
        return;
    json_t *container = json_loads(platform->container, 0, NULL);
    const char *options = json_string_value(json_object_get(container, "options"));
    const char *variable = options ? choosing_variable(options) : NULL;
    if (variable) {
        json_object_set_new(container, "options", json_sprintf("%s -e %s", options, variable));
        char *json = json_dumps(container, JSON_COMPACT);
        if (!json)
            abort();
        platform->container = arena_copy(arena, json);
        free(json);
    }
    json_decref(container);
}
