#include "flow/defaults.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

int project_choose_suites(struct arena *arena, struct project *project, struct strings *suites,
                          struct error *err) {
    EACH (suite, suites)
        if (!file_exists(*suite))
            return fail_input(
                err, "there is no suite \"%s\"; `kernlap init -- COMMAND` writes one for a command", *suite);
    if (suites->count)
        return 0;
    if (!file_exists(path_join(arena, project->top, DEFAULT_SUITE)))
        return fail_input(err,
                          "there is no %s in %s; write one with `kernlap init -- COMMAND`, or name a suite",
                          DEFAULT_SUITE, project->top);
    if (chdir(project->top))
        return fail_system(err, "%s: %s", project->top, strerror(errno));
    project->below = "";
    LIST_PUSH(arena, suites, DEFAULT_SUITE);
    return 0;
}

struct store_address project_store(struct arena *arena, const struct project *project,
                                   struct store_address given) {
    if (!given.location)
        given.location = path_join(arena, project->data, "store");
    else if (store_is_path(&given))
        given.location = project_absolute(arena, project, given.location);
    return given;
}

const char *project_waivers(struct arena *arena, const struct project *project, const char *given) {
    const char *usual = path_join(arena, project->top, DEFAULT_WAIVERS);
    return given ? project_absolute(arena, project, given) : file_exists(usual) ? usual : NULL;
}
