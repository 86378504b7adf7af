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

static const char *variant_key(struct arena *arena, const struct unit_key *key, const char *variant) {
    return unit_id(arena,
                   &(struct unit_key){.suite = key->suite, .platform = key->platform, .variant = variant});
}

/* A former name leads to the head's variant only if the base does not have that under its new name, too. */
static struct map successors_of(struct arena *arena, const struct units *base, const struct units *head) {
    struct map base_variants = {.arena = arena}, successors = {.arena = arena};
    EACH (unit, base)
        map_add(&base_variants, variant_key(arena, &unit->key, unit->key.variant), unit);
    EACH (unit, head) {
        const char *name = variant_key(arena, &unit->key, unit->key.variant);
        EACH (former, &unit->key.renamed_from)
            if (!map_get(&base_variants, name))
                name = variant_key(arena, &unit->key, *former);
        map_add(&successors, name, &unit->key);
    }
    return successors;
}

static void continue_in_head(struct arena *arena, struct units *base, const struct units *head) {
    const struct map successors = successors_of(arena, base, head);
    EACH (unit, base) {
        const struct unit_key *successor =
            map_get(&successors, variant_key(arena, &unit->key, unit->key.variant));
        if (successor) {
            unit->key.params = unit_continue_params(arena, successor, &unit->key.params);
            unit->key.id = unit_id_as(arena, &unit->key, successor->variant);
        }
    }
}

/* Whoever selects a variant by its new name wants it compared with what the base calls it. */
static struct strings with_former_names(struct arena *arena, const struct strings *variants,
                                        const struct units *head) {
    struct strings names = {0};
    EACH (name, variants)
        LIST_PUSH(arena, &names, *name);
    EACH (unit, head)
        EACH (former, &unit->key.renamed_from)
            if (variants->count && !strings_contain(&names, *former))
                LIST_PUSH(arena, &names, *former);
    return names;
}

int base_suites_resolve(struct arena *arena, struct paired_plan *paired, const struct units *head,
                        const char *folder, const struct strings *paths, const struct selection *selection,
                        struct strings *warnings, struct error *err) {
    struct selection lenient = *selection;
    lenient.lenient = paired->has_base = true;
    lenient.variants = with_former_names(arena, &selection->variants, head);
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
            paired->base_fault = arena_printf(arena, "the base's suite cannot be used: %s", fault.message);
            LIST_PUSH(arena, warnings, paired->base_fault);
        } else {
            EACH (unit, &workload.units)
                LIST_PUSH(arena, &paired->base_units, *unit);
            EACH (fixture, &workload.fixtures)
                LIST_PUSH(arena, &paired->base_fixtures, *fixture);
        }
    }
    continue_in_head(arena, &paired->base_units, head);
    return 0;
}
