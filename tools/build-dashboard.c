#include "actions/annotations.h"
#include "base/file.h"
#include "base/program.h"
#include "gate/waivers_file.h"
#include "net/url.h"
#include "site/overview.h"
#include "site/row_files.h"

struct settings {
    struct store_address store;
    struct site_settings site;
    struct percent threshold;
    const char *out, *waivers;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    STORE_OPTIONS(settings, "the store to show"),
    {"out", "DIR", OPTION_TEXT, AT(out), "the site's folder"},
    {"title", "TEXT", OPTION_TEXT, AT(site.title), "the page's heading"},
    {"repository", "URL", OPTION_TEXT, AT(site.repository),
     "where commits link to (default: where the runs ran)"},
    {"threshold", "3%", OPTION_PERCENT, AT(threshold), "as compare-results takes it"},
    {"metrics", "A,B", OPTION_NAMES, AT(site.policy.metrics), "as compare-results takes it"},
    {"waivers", "FILE", OPTION_TEXT, AT(waivers), "as compare-results takes it"},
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

static int build(struct arena *arena, struct settings *settings, struct error *err) {
    struct site_folder site;
    struct survey survey;
    if (!settings->store.location || !settings->out)
        return fail_input(err, "--store and --out are both needed; see build-dashboard --help");
    if (settings->site.repository && !url_is_http(settings->site.repository))
        return fail_input(err, "--repository must start with https:// or http://");
    if (store_is_absent(&settings->store))
        return fail_input(err,
                          "%s: there is no store there; before the first upload, an empty folder will do",
                          settings->store.location);
    settings->site.policy.threshold =
        (struct number){settings->threshold.fraction, settings->threshold.given};
    if ((settings->waivers && waivers_load(arena, &settings->site.waivers, settings->waivers, err)) ||
        site_folder_open(arena, &site, settings->out, err))
        return -1;
    int result = survey_store(arena, &survey, &site, &settings->store, err);
    if (result == 0) {
        row_files_write(&survey, &settings->site.policy);
        capacity_write(&site, &survey.capacity);
        overview_write(&survey, &settings->site);
    }
    if (site_folder_close(arena, &site, result, err))
        return -1;
    if (!survey.runs.count)
        say("warning: %s has no runs under %s, so the page only says how to add some",
            settings->store.location, settings->store.refs ? settings->store.refs : STORE_DEFAULT_REFS);
    puts(path_join(arena, settings->out, "index.html"));
    return EXIT_FINE;
}

static int run(struct arena *arena, void *context, struct error *err) {
    return actions_annotate_failure(build(arena, context, err), err);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
