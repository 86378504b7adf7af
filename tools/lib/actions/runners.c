#include "actions/runners.h"

#include <fnmatch.h>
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

void runners_check_container(struct arena *arena, const struct platform *platform, struct strings *warnings) {
    const char *container = platform->container;
    if (!container || platform->runners < 2 || strstr(container, "_VISIBLE_DEVICES"))
        return;
    const char *variable = strstr(container, "--gpus")     ? "CUDA_VISIBLE_DEVICES"
                           : strstr(container, "/dev/kfd") ? "ROCR_VISIBLE_DEVICES"
                                                           : NULL;
    if (variable)
        LIST_PUSH(
            arena, warnings,
            arena_printf(arena,
                         "platform \"%s\": a runner's .env does not reach a container, so runners on one "
                         "host would all use its first GPU; add \"-e %s\" to the container's \"options\"",
                         platform->name, variable));
}
