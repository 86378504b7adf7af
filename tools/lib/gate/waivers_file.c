#include "gate/files.h"

#include <string.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "yaml/tree.h"

/* Each is held against every finding that fails. */
enum { MOST_WAIVERS = 5000 };

static int read_params(struct arena *arena, struct waiver *waiver, const struct node *map,
                       struct error *err) {
    bool flat = map->kind == NODE_MAP;
    EACH (param, map)
        flat &= param->value->kind == NODE_SCALAR;
    if (!flat)
        return fail_input(err, "it must be a map from names to single values");
    if (map->count > MOST_NAMED_VALUES)
        return fail_input(err, "it has more than %d entries", MOST_NAMED_VALUES);
    waiver->series.params = node_pairs(arena, map);
    return 0;
}

static int read_key(struct arena *arena, struct waiver *waiver, const char *key, const struct node *value,
                    struct error *err) {
    static const char *names[] = {"row",   "suite",  "platform", "node",  "metric", "reason",
                                  "since", "params", "up-to",    "until", "verdict"};
    struct row *series = &waiver->series;
    const char **texts[] = {&series->name,   &series->suite,  &series->platform, &series->node,
                            &series->metric, &waiver->reason, &waiver->since};
    const struct strings known = {names, COUNT_OF(names), 0};
    if (!strings_contain(&known, key))
        return fail_input(err, "unknown key%s", text_suggest(arena, key, &known));
    if (text_equal(key, "params"))
        return read_params(arena, waiver, value, err);
    if (!*value->text)
        return fail_input(err, "it must be text, and not empty");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = text_equal(key, names[i]) ? value->text : *texts[i];
    if (text_equal(key, "until"))
        return date_parse(&waiver->until, value->text, err);
    if (text_equal(key, "up-to"))
        return percent_parse_number(&waiver->up_to, value->text, err);
    if (!text_equal(key, "verdict"))
        return 0;
    for (int scope = 0; waiver_scope_names[scope]; scope++)
        if (text_equal(value->text, waiver_scope_names[scope])) {
            waiver->scope = (enum waiver_scope)scope;
            return 0;
        }
    return fail_input(err, "it must be slower, broken, inconclusive or incomparable");
}

/* A waiver with no bound would also hide every later slowdown, for good. Returns what it lacks, or NULL. */
static const char *why_unbounded(const struct waiver *waiver) {
    if (waiver->until || waiver->since)
        return NULL;
    if (waiver->scope == WAIVE_SLOWER)
        return waiver->up_to.known ? NULL
                                   : "add \"up-to\" with the loss that you accept, \"until\" with a date, or "
                                     "\"since\" with a run";
    bool single_broken_row = waiver->scope == WAIVE_BROKEN && !strchr(waiver->series.name, '*');
    return single_broken_row ? NULL
                             : "add \"until\" with a date; only one for a single broken row may stay open";
}

int waivers_load(struct arena *arena, struct waivers *waivers, const char *path, struct error *err) {
    const struct node *root;
    if (yaml_tree_load_or_null(arena, &root, path, err))
        return -1;
    if (!root || root->kind == NODE_NULL)
        return 0;
    if (root->kind != NODE_LIST)
        return fail_at(err, root, "expected a list of waivers, each like \"- {row: kda, reason: ...}\"");
    if (root->count > MOST_WAIVERS)
        return fail_at(err, root, "there are more than %d waivers", MOST_WAIVERS);
    EACH (item, root) {
        struct waiver waiver = {0};
        if (item->value->kind == NODE_MAP)
            EACH (entry, item->value)
                if (read_key(arena, &waiver, entry->key->text, entry->value, err)) {
                    error_prefix(err, "\"%s\"", entry->key->text);
                    return fail_within_node(err, entry->key);
                }
        if (!waiver.series.name || !waiver.reason)
            return fail_at(err, item->value, "a waiver needs a \"row\" and a \"reason\"");
        const char *advice = why_unbounded(&waiver);
        if (advice)
            waiver.fault = arena_printf(arena, "%s:%d: the waiver has no bound, and so covers nothing; %s",
                                        path, item->value->line, advice);
        LIST_PUSH(arena, waivers, waiver);
    }
    return 0;
}
