#include "flow/dashboard.h"

#include "actions/context.h"
#include "base/program.h"
#include "gate/files.h"
#include "net/url.h"
#include "site/views.h"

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
static int check_empty_store(struct arena *arena, const struct dashboard_request *request,
                             const struct site_folder *site, struct error *err) {
    const char *finding =
        arena_printf(arena, "%s has no runs under %s", text_hide_url_secrets(arena, request->store.location),
                     request->store.refs ? request->store.refs : STORE_DEFAULT_REFS);
    if (!request->allow_empty && site_folder_has_runs(arena, site))
        return fail_input(err, "%s, so the site in %s is kept; --allow-empty replaces it", finding,
                          request->out);
    if (!request->allow_empty && actions_in_workflow())
        return fail_input(err, "%s, so no site is made to replace the published one; --allow-empty makes it",
                          finding);
    say("warning: %s, so the page only says how to add some", finding);
    return 0;
}

int dashboard_build(struct arena *arena, const struct dashboard_request *request, struct error *err) {
    struct site_folder site;
    struct site_data data;
    struct site_settings settings = request->site;
    if (request->site.repository && check_repository(arena, request->site.repository, err))
        return -1;
    if (store_is_absent(&request->store))
        return fail_input(err,
                          "%s: there is no store there; before the first upload, an empty folder will do",
                          request->store.location);
    if ((request->waivers && waivers_load(arena, &settings.waivers, request->waivers, err)) ||
        site_folder_open(arena, &site, request->out, err))
        return -1;
    int result = site_data_read(arena, &data, &site, &request->store, &settings.policy, err);
    if (result == 0 && !data.runs.count)
        result = check_empty_store(arena, request, &site, err);
    if (result == 0) {
        row_files_write(&data);
        capacity_write(&site, &data.capacity, &data.latest, &data.ledger);
        overview_write(&data, &settings);
    }
    return site_folder_close(arena, &site, result, err);
}
