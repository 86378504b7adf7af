#include "suite/platforms.h"

#include "base/file.h"
#include "base/quantity.h"
#include "suite/keys.h"

#define DEFAULT_JOB_LIMIT (6 * HOUR)

int platforms_load(struct arena *arena, struct platforms_file *file, const char *suite_path,
                   struct error *err) {
    *file = (struct platforms_file){path_join(arena, path_folder(arena, suite_path), PLATFORMS_FILE), NULL};
    if (!file_exists(file->path))
        return 0;
    if (yaml_tree_load(arena, &file->root, file->path, err))
        return -1;
    if (file->root->kind != NODE_MAP)
        return fail_at(err, file->root, "expected a map from each platform's name to its keys");
    EACH (entry, file->root)
        if (keys_check(arena, entry->value, ON_PLATFORM, err))
            return -1;
    return 0;
}

/* A node of a fleet is picked by its name as one more label. */
static const char *runs_on_json(struct arena *arena, const struct node *runs_on, const char *platform,
                                const char *node) {
    const struct node *group = node_get(runs_on, "group");
    bool is_map = runs_on && runs_on->kind == NODE_MAP;
    struct strings labels = node_strings(arena, is_map ? node_get(runs_on, "labels") : runs_on);
    if (!runs_on && !node && text_equal(platform, LOCAL_PLATFORM))
        return codec_quote(arena, "ubuntu-latest");
    if (runs_on && !node && runs_on->kind == NODE_SCALAR)
        return codec_quote(arena, runs_on->text);
    if (!runs_on) {
        LIST_PUSH(arena, &labels, "self-hosted");
        LIST_PUSH(arena, &labels, platform);
    }
    if (node)
        LIST_PUSH(arena, &labels, node);
    if (!group)
        return codec_quote_all(arena, &labels);
    return arena_printf(arena, "{\"group\":%s%s%s}", codec_quote(arena, group->text),
                        labels.count ? ",\"labels\":" : "",
                        labels.count ? codec_quote_all(arena, &labels) : "");
}

static int refuse_platform(struct arena *arena, const struct platforms_file *file, const struct node *name,
                           struct error *err) {
    if (!file->root)
        return fail_at(err, name, "platform \"%s\" needs an entry in %s, and there is no such file",
                       name->text, file->path);
    struct strings known = {0};
    EACH (entry, file->root)
        LIST_PUSH(arena, &known, entry->key->text);
    return fail_at(err, name, "platform \"%s\" is not in %s%s", name->text, file->path,
                   text_suggest(arena, name->text, &known));
}

int platforms_find(struct expansion *expansion, struct platform *platform, const struct platforms_file *file,
                   const struct node *name, struct error *err) {
    struct arena *arena = expansion->arena;
    const struct node *keys = node_get(file->root, name->text);
    if (!keys && !text_equal(name->text, LOCAL_PLATFORM))
        return refuse_platform(arena, file, name, err);
    const struct node *reserve = node_get(keys, "reserve"), *container = node_get(keys, "container");
    *platform = (struct platform){.name = name->text,
                                  .job_limit = key_seconds(node_get(keys, "job-limit"), DEFAULT_JOB_LIMIT),
                                  .reserve = {key_seconds(reserve, 0), reserve != NULL},
                                  .max_shards = key_count(node_get(keys, "max-shards")),
                                  .runners = key_count(node_get(keys, "runners")),
                                  .vars = node_pairs(arena, node_get(keys, "vars")),
                                  .spread = node_unless_false(node_get(keys, "spread")) != NULL,
                                  .gpus = key_count(node_get(keys, "gpus"))};
    if (platform->gpus && !platform->spread)
        return fail_at(err, node_get(keys, "gpus"),
                       "\"gpus\" says how many units run at once, and needs \"spread: true\"");
    if (reserve && platform->reserve.value >= platform->job_limit)
        return fail_at(err, reserve, "the \"reserve\" leaves nothing of the job limit of %s",
                       duration_text(arena, platform->job_limit));
    struct strings nodes = node_strings(arena, node_get(keys, "nodes"));
    if (!nodes.count)
        LIST_PUSH(arena, &nodes, NULL);
    EACH (node, &nodes) {
        struct site site = {*node, runs_on_json(arena, node_get(keys, "runs-on"), name->text, *node)};
        LIST_PUSH(arena, &platform->sites, site);
        expansion_count(expansion, site.runs_on);
        if (expansion_check(expansion, name, err))
            return -1;
    }
    return container ? node_to_json(arena, &platform->container, container, err) : 0;
}

bool platforms_agree(const struct platform *a, const struct platform *b) {
    bool same = text_equal(a->container, b->container) && a->job_limit == b->job_limit &&
                a->reserve.known == b->reserve.known && a->reserve.value == b->reserve.value &&
                a->max_shards == b->max_shards && a->runners == b->runners && a->spread == b->spread &&
                a->gpus == b->gpus && a->sites.count == b->sites.count;
    for (size_t i = 0; same && i < a->sites.count; i++)
        same = text_equal(a->sites.items[i].runs_on, b->sites.items[i].runs_on);
    return same;
}
