#include "actions/annotations.h"
#include "actions/context.h"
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
    bool allow_empty;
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

/* The address goes into the site, which is often public. */
static int check_repository(struct arena *arena, const char *address, struct error *err) {
    struct url url;
    if (!url_is_http(address))
        return fail_input(err, "--repository must start with https:// or http://");
    if (url_parse(arena, &url, address, err))
        return fail_within(err, "--repository");
    if (url.user || url.password || url.query || url.fragment)
        return fail_input(err, "--repository holds a login or a query, which the site would publish; give "
                               "the repository's plain address");
    return 0;
}

/* A store with no runs is more often a wrong address than a first night. A workflow builds into a new folder,
 * so there the site that would be replaced cannot be seen. */
static int check_empty_store(struct arena *arena, const struct settings *settings,
                             const struct site_folder *site, struct error *err) {
    const char *finding =
        arena_printf(arena, "%s has no runs under %s", text_hide_url_secrets(arena, settings->store.location),
                     settings->store.refs ? settings->store.refs : STORE_DEFAULT_REFS);
    if (!settings->allow_empty && site_folder_has_runs(arena, site))
        return fail_input(err, "%s, so the site in %s is kept; --allow-empty replaces it", finding,
                          settings->out);
    if (!settings->allow_empty && actions_in_workflow())
        return fail_input(err, "%s, so no site is made to replace the published one; --allow-empty makes it",
                          finding);
    say("warning: %s, so the page only says how to add some", finding);
    return 0;
}

static int build(struct arena *arena, struct settings *settings, struct error *err) {
    struct site_folder site;
    struct survey survey;
    if (!settings->store.location || !settings->out)
        return fail_input(err, "--store and --out are both needed; see build-dashboard --help");
    if (settings->site.repository && check_repository(arena, settings->site.repository, err))
        return -1;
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
    if (result == 0 && !survey.runs.count)
        result = check_empty_store(arena, settings, &site, err);
    if (result == 0) {
        row_files_write(&survey, &settings->site.policy);
        capacity_write(&site, &survey.capacity);
        overview_write(&survey, &settings->site);
    }
    if (site_folder_close(arena, &site, result, err))
        return -1;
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
