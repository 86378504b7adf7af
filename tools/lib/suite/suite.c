#include "suite/suite.h"

#include <string.h>

#include "base/file.h"
#include "suite/keys.h"
#include "suite/layers.h"
#include "suite/platforms.h"

struct resolver {
    struct arena *arena;
    struct expansion expansion;
    struct workload all; /* before the selection */
    struct map overrides, suite_paths;
    size_t planned; /* units, each once for every node that runs it */
};

struct suite {
    const char *name, *path;
    const struct node *root;
    const struct node *platforms; /* never NULL */
    struct platforms_file platforms_file;
};

static const struct entry *find_platform(const struct node *platforms, const char *name) {
    EACH (entry, platforms)
        if (text_equal(platform_name(entry)->text, name))
            return entry;
    return NULL;
}

static int check_variant_platforms(struct arena *arena, const struct suite *suite, struct error *err) {
    struct strings known = {0};
    EACH (entry, suite->platforms)
        LIST_PUSH(arena, &known, platform_name(entry)->text);
    EACH (variant, node_get(suite->root, "variants")) {
        const struct node *own = node_get(variant->value, "platforms");
        for (size_t i = 0; own && i < own->count; i++) {
            const struct node *name = platform_name(&own->items[i]);
            if (!strings_contain(&known, name->text))
                return fail_at(err, name, "\"%s\" is not among the suite's \"platforms\"%s", name->text,
                               text_suggest(arena, name->text, &known));
        }
    }
    return 0;
}

static const struct node *only_local(struct arena *arena, const struct node *root) {
    struct node *name = ARENA_NEW(arena, struct node), *list = ARENA_NEW(arena, struct node);
    *name = (struct node){NODE_SCALAR, LOCAL_PLATFORM, .file = root->file, .line = root->line, .column = 1};
    list->kind = NODE_LIST;
    LIST_PUSH(arena, list, (struct entry){NULL, name});
    return list;
}

static const char *name_from_path(struct arena *arena, const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return text_valid_utf8(arena,
                           dot && dot != name ? arena_copy_bytes(arena, name, (size_t)(dot - name)) : name);
}

static int load_suite(struct arena *arena, struct suite *suite, const char *path, struct error *err) {
    if (yaml_tree_load(arena, &suite->root, path, err) || keys_check(arena, suite->root, ON_SUITE, err))
        return -1;
    if (!node_get(suite->root, "variants"))
        return fail_at(err, suite->root, "the suite has no \"variants\"");
    const struct node *name = node_get(suite->root, "suite"), *platforms = node_get(suite->root, "platforms");
    suite->path = path;
    suite->name = name ? name->text : name_from_path(arena, path);
    suite->platforms = platforms ? platforms : only_local(arena, suite->root);
    if (check_variant_platforms(arena, suite, err))
        return -1;
    return platforms_load(arena, &suite->platforms_file, path, err);
}

static int add_platform(struct resolver *resolver, const struct suite *suite, const struct node *name,
                        struct error *err) {
    struct platform platform;
    if (platforms_find(&resolver->expansion, &platform, &suite->platforms_file, name, err))
        return -1;
    EACH (known, &resolver->all.platforms)
        if (text_equal(known->name, platform.name))
            return platforms_agree(known, &platform)
                       ? 0
                       : fail_at(err, name,
                                 "platform \"%s\" means something else beside an earlier suite than in %s",
                                 name->text, suite->platforms_file.path);
    LIST_PUSH(resolver->arena, &resolver->all.platforms, platform);
    return 0;
}

static int resolve_platform(struct resolver *resolver, const struct suite *suite, const struct node *name,
                            struct error *err) {
    struct layers layers = {.maps = {[LAYER_PLATFORM] = node_get(suite->platforms_file.root, name->text),
                                     [LAYER_SUITE] = suite->root,
                                     [LAYER_SUITE_PLATFORM] = node_get(suite->platforms, name->text)},
                            .suite = suite->name,
                            .platform = name->text};
    struct fixture fixture;
    if (add_platform(resolver, suite, name, err) ||
        layers_make_fixture(&resolver->expansion, &fixture, &layers, err))
        return -1;
    fixture.file = suite->path;
    fixture.carry = node_strings(resolver->arena, node_get(suite->root, "carry"));
    fixture.branches = node_strings(resolver->arena, node_get(suite->root, "branches"));
    LIST_PUSH(resolver->arena, &resolver->all.fixtures, fixture);
    size_t before = resolver->all.units.count;
    EACH (variant, node_get(suite->root, "variants")) {
        /* A list confines the variant. A map only overrides, or one tweak would drop its other platforms. */
        const struct node *own = node_get(variant->value, "platforms");
        if (own && own->kind == NODE_LIST && !find_platform(own, name->text))
            continue;
        layers.maps[LAYER_VARIANT] = variant->value;
        layers.maps[LAYER_VARIANT_PLATFORM] = node_get(own, name->text);
        if (layers_add_units(&resolver->expansion, &resolver->all.units, &layers,
                             variant_name(variant->value), &resolver->overrides, err))
            return -1;
    }
    const struct node *nodes = node_get(layers.maps[LAYER_PLATFORM], "nodes");
    resolver->planned += (resolver->all.units.count - before) * (nodes && nodes->count ? nodes->count : 1);
    if (resolver->planned > MOST_UNITS)
        return fail_at(err, name, "with a copy for each of \"nodes\", there are more than %d units",
                       MOST_UNITS);
    return 0;
}

static int resolve_suite(struct resolver *resolver, const char *path, struct error *err) {
    struct suite suite;
    if (load_suite(resolver->arena, &suite, path, err))
        return -1;
    if (!map_add(&resolver->suite_paths, suite.name, path))
        return fail_at(err, suite.root,
                       "the suite \"%s\" is also in %s; give one another name with \"suite\"", suite.name,
                       (const char *)map_get(&resolver->suite_paths, suite.name));
    EACH (entry, suite.platforms)
        if (resolve_platform(resolver, &suite, platform_name(entry), err))
            return -1;
    return 0;
}

static int compare_units(const void *left, const void *right) {
    const struct unit_key *a = &((const struct unit *)left)->key, *b = &((const struct unit *)right)->key;
    int order = strcmp(a->platform, b->platform);
    order = order ? order : strcmp(a->suite, b->suite);
    order = order ? order : strverscmp(a->variant, b->variant);
    return order ? order : pairs_compare(&a->params, &b->params);
}

/* Keeps the platforms and fixtures that the selected units use, in the units' order. */
static void keep_used(struct arena *arena, struct workload *workload, const struct workload *all) {
    const struct unit_key *previous = NULL;
    EACH (unit, &workload->units) {
        bool new_platform = !previous || !text_equal(previous->platform, unit->key.platform);
        if (new_platform)
            EACH (platform, &all->platforms)
                if (text_equal(platform->name, unit->key.platform))
                    LIST_PUSH(arena, &workload->platforms, *platform);
        if (new_platform || !text_equal(previous->suite, unit->key.suite))
            LIST_PUSH(arena, &workload->fixtures, *fixture_of(&all->fixtures, &unit->key));
        previous = &unit->key;
    }
}

int suites_resolve(struct arena *arena, struct workload *workload, const struct strings *paths,
                   const struct selection *selection, struct error *err) {
    struct resolver resolver = {.arena = arena, .expansion.arena = arena, .suite_paths.arena = arena};
    struct strings suites = {0};
    if (selection_axis_overrides(arena, &resolver.overrides, selection, err))
        return -1;
    EACH (path, paths)
        if (!text_equal(path_name(*path), PLATFORMS_FILE)) /* so that a folder's *.yml can be passed */
            LIST_PUSH(arena, &suites, *path);
    if (!suites.count)
        return fail_input(err, PLATFORMS_FILE " is no suite; name the suite that stands beside it");
    EACH (path, &suites)
        if (resolve_suite(&resolver, *path, err))
            return -1;
    *workload = (struct workload){.units = resolver.all.units};
    if (selection_apply(arena, &workload->units, selection, err))
        return fail_within(err, "%s", text_shorten(arena, strings_join(arena, &suites, ", "), 300));
    LIST_SORT(&workload->units, compare_units);
    keep_used(arena, workload, &resolver.all);
    return 0;
}
