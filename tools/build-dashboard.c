#include "actions/outputs.h"
#include "base/file.h"
#include "base/program.h"
#include "flow/dashboard.h"

#define AT(member) offsetof(struct dashboard_request, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(AT(store), "the store to show"),
    {"out", "DIR", OPTION_TEXT, AT(out), "the site's folder", .takes = TAKES_FOLDER},
    {"title", "TEXT", OPTION_TEXT, AT(site.title), "the page's heading"},
    {"repository", "URL", OPTION_TEXT, AT(site.repository),
     "where commits link to (default: where the runs ran)"},
    {"threshold", "3%", OPTION_PERCENT, AT(site.policy.threshold), "as compare-results takes it"},
    {"metrics", "A,B", OPTION_NAMES, AT(site.policy.metrics), "as compare-results takes it"},
    {"waivers", "FILE", OPTION_TEXT, AT(waivers), "as compare-results takes it", .takes = TAKES_FILE},
    {"allow-empty", NULL, OPTION_FLAG, AT(allow_empty), "let a store with no runs replace a site"},
};

static const struct command_spec command = {
    "build-dashboard",
    "--store STORE --out DIR [options]",
    "Turns the store into a static site, and prints its path. DIR/index.html needs no server and\nno "
    "network.",
    options,
    COUNT_OF(options),
    "Exit status: 0 built (whatever it shows), 2 bad input, 3 a disk or store fault.",
};

static int build(struct arena *arena, const struct dashboard_request *request, struct error *err) {
    if (!request->store.location || !request->out)
        return fail_input(err, "--store and --out are both needed; see build-dashboard --help");
    if (dashboard_build(arena, request, err))
        return -1;
    puts(path_join(arena, request->out, "index.html"));
    return EXIT_FINE;
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(build(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct dashboard_request request = {0};
    return program_run(&command, argc, argv, &request, NULL, run);
}
