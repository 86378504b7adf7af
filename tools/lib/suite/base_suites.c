#include "suite/base_suites.h"

#include "base/file.h"
#include "suite/platforms.h"
#include "suite/suite.h"

struct strings suites_of_head(struct arena *arena, const struct strings *paths, const char *base_folder) {
    struct strings kept = {0};
    EACH (path, paths)
        if (!base_folder || file_exists(*path) || !file_exists(path_join(arena, base_folder, *path)))
            LIST_PUSH(arena, &kept, *path);
    return kept.count ? kept : *paths;
}

int base_suites_resolve(struct arena *arena, struct paired_plan *paired, const char *folder,
                        const struct strings *paths, const struct selection *selection,
                        struct strings *warnings, struct error *err) {
    struct selection lenient = *selection;
    lenient.lenient = paired->has_base = true;
    if (!file_exists(arena_printf(arena, "%s/", folder)))
        return fail_input(err, "--base-dir %s: there is no such folder", folder);
    EACH (path, paths) {
        if (**path == '/')
            return fail_input(
                err,
                "with --base-dir, name %s relative to the current folder, so that it can be found in both",
                *path);
        const char *own = path_join(arena, folder, *path);
        struct workload workload;
        struct error fault;
        if (text_equal(path_name(own), PLATFORMS_FILE))
            continue;
        if (!file_exists(own)) {
            LIST_PUSH(arena, warnings,
                      arena_printf(arena, "the base has no %s, so its rows are new, and nothing is compared",
                                   *path));
        } else if (suites_resolve(arena, &workload, &(struct strings){&own, 1, 1}, &lenient, &fault)) {
            LIST_PUSH(arena, warnings,
                      arena_printf(arena, "the base's suite cannot be used, so its rows are new: %s",
                                   fault.message));
        } else {
            EACH (unit, &workload.units)
                LIST_PUSH(arena, &paired->base_units, *unit);
            EACH (fixture, &workload.fixtures)
                LIST_PUSH(arena, &paired->base_fixtures, *fixture);
        }
    }
    return 0;
}
