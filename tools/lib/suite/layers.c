#include "suite/layers.h"

#include <string.h>

#include "base/quantity.h"
#include "model/limits.h"
#include "suite/keys.h"
#include "suite/output.h"

static const struct node *strongest(const struct layers *layers, const char *key) {
    for (int i = LAYERS - 1; i >= 0; i--) {
        const struct node *value = node_get(layers->maps[i], key);
        if (value)
            return value;
    }
    return NULL;
}

/* For the keys whose maps merge by name, such as `env` and `axes`. */
static struct node merged(struct arena *arena, const struct layers *layers, const char *key) {
    struct node all = {.kind = NODE_MAP};
    struct map seen = {.arena = &(struct arena){0}};
    for (int i = LAYERS - 1; i >= 0; i--) {
        const struct node *map = node_get(layers->maps[i], key);
        if (map)
            EACH (entry, map)
                if (map_add(&seen, entry->key->text, entry))
                    LIST_PUSH(arena, &all, *entry);
    }
    arena_free(seen.arena);
    return all;
}

static int make_command(struct expansion *expansion, struct command *command, const struct node *node,
                        const struct pairs *variables, struct error *err) {
    if (node && node->kind == NODE_LIST)
        return expansion_substitute_all(expansion, &command->argv, node, variables, err);
    command->script = node ? node->text : NULL;
    expansion_count(expansion, command->script);
    return 0;
}

static int make_rows(struct expansion *expansion, struct unit_key *key, const struct node *node,
                     const struct pairs *variables, struct error *err) {
    struct arena *arena = expansion->arena;
    struct map seen = {.arena = arena};
    if (!node) {
        LIST_PUSH(arena, &key->rows, key->variant);
        return 0;
    }
    if (expansion_substitute_all(expansion, &key->rows, node, variables, err))
        return -1;
    EACH (row, &key->rows)
        if (!**row || !map_add(&seen, *row, *row))
            return fail_at(err, node, "for %s, the row \"%s\" is %s", unit_label(arena, key), *row,
                           **row ? "named twice" : "empty");
    return 0;
}

static int make_env(struct expansion *expansion, struct pairs *env, const struct node *entries,
                    const struct pairs *variables, struct error *err) {
    struct arena *arena = expansion->arena;
    pairs_set_all(arena, env, variables);
    expansion_count_pairs(expansion, variables);
    EACH (entry, entries) {
        const char *value = NULL, *taken = pairs_get(variables, entry->key->text);
        if (expansion_substitute(expansion, &value, entry->value, variables, err))
            return -1;
        if (taken && !text_equal(taken, value))
            return fail_at(err, entry->key, "\"%s\" is already an axis or a platform's variable",
                           entry->key->text);
        pairs_set(arena, env, entry->key->text, value);
        expansion->bytes += strlen(entry->key->text);
    }
    return 0;
}

static int make_output(struct expansion *expansion, struct unit *unit, const struct layers *layers,
                       const struct pairs *variables, struct error *err) {
    struct arena *arena = expansion->arena;
    const struct node *format = strongest(layers, "format"), *results = strongest(layers, "results");
    const struct node *options = strongest(layers, "format-options");
    if (options && !format && !results)
        return fail_at(err, options, "\"format-options\" needs \"format\" or \"results\"");
    unit->output = (struct unit_output){format ? format->text : NULL, NULL, output_options(arena, options)};
    if ((options || format) && output_check(&unit->output, err))
        return fail_within_node(err, options ? options : format);
    /* A timed variant may stand in a suite whose others leave a file. */
    if (results && !text_equal(unit->output.format, WALL_TIME_FORMAT)) {
        struct pairs literal = output_pattern_variables(arena, variables);
        if (expansion_substitute(expansion, &unit->output.pattern, results, &literal, err))
            return -1;
    }
    unit->key.matching = output_matching(&unit->output, strongest(layers, "rows") != NULL);
    return 0;
}

static struct pairs platform_variables(struct arena *arena, const struct layers *layers) {
    struct pairs variables = node_pairs(arena, node_get(layers->maps[LAYER_PLATFORM], "vars"));
    pairs_set(arena, &variables, "platform", layers->platform);
    return variables;
}

/* In the order in which they were first named. A stronger layer adds to them, sets another threshold, or
 * drops one with `false`. */
static struct gated_metrics gated_metrics_of(struct arena *arena, const struct layers *layers) {
    struct strings names = {0};
    struct pairs thresholds = {0};
    struct gated_metrics metrics = {0};
    for (int i = 0; i < LAYERS; i++) {
        const struct node *node = node_get(layers->maps[i], "metrics");
        if (!node)
            continue;
        struct node single = {.items = &(struct entry){NULL, node}, .count = 1};
        EACH (entry, node->kind == NODE_SCALAR ? &single : node) {
            const char *name = entry->key ? entry->key->text : entry->value->text;
            if (!strings_contain(&names, name))
                LIST_PUSH(arena, &names, name);
            thresholds =
                pairs_with(arena, &thresholds, name, entry->key ? node_unless_false(entry->value) : "");
        }
    }
    EACH (name, &names) {
        const char *threshold = pairs_get(&thresholds, *name);
        if (threshold)
            LIST_PUSH(arena, &metrics,
                      (struct gated_metric){*name, key_percent(&(struct node){.text = threshold})});
    }
    return metrics;
}

static struct named_lists competitors_of(struct arena *arena, const struct layers *layers) {
    const struct node params = merged(arena, layers, "competitors");
    struct named_lists competitors = {0};
    EACH (param, &params)
        LIST_PUSH(arena, &competitors,
                  (struct named_list){param->key->text, node_strings(arena, param->value)});
    return competitors;
}

/* What all the points of a variant share. */
static struct unit common_part(struct arena *arena, const struct layers *layers, const char *variant) {
    const struct node *revision = strongest(layers, "revision");
    const struct node same_device = merged(arena, layers, "same-device");
    return (struct unit){
        .key = {.suite = layers->suite,
                .platform = layers->platform,
                .variant = variant,
                .revision = revision ? revision->text : NULL,
                .threshold = key_percent(strongest(layers, "threshold")),
                .same_device = node_pairs(arena, &same_device),
                .metrics = gated_metrics_of(arena, layers),
                .competitors = competitors_of(arena, layers),
                .min_speedup = key_factor(strongest(layers, "min-speedup")),
                .renamed_from = node_strings(arena, strongest(layers, "renamed-from")),
                .declared_timeout = key_seconds(strongest(layers, "timeout"), 0)},
        .tags = node_strings(arena, strongest(layers, "tags")),
        .skip = node_unless_false(strongest(layers, "skip")),
        .retries = key_count(strongest(layers, "retries")),
        .estimate_seconds = key_seconds(strongest(layers, "estimate"), DEFAULT_ESTIMATE),
        .timeout_seconds = key_seconds(strongest(layers, "timeout"), 0),
    };
}

/* What no substitution has counted. */
static void count_copies(struct expansion *expansion, const struct unit *unit) {
    const char *texts[] = {unit->key.suite, unit->key.revision, unit->skip};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expansion_count(expansion, texts[i]);
    EACH (tag, &unit->tags)
        expansion_count(expansion, *tag);
    EACH (option, &unit->output.options)
        EACH (value, &option->values)
            expansion_count(expansion, *value);
    EACH (param, &unit->key.competitors) {
        expansion_count(expansion, param->name);
        EACH (value, &param->values)
            expansion_count(expansion, *value);
    }
    EACH (metric, &unit->key.metrics)
        expansion_count(expansion, metric->name);
    EACH (name, &unit->key.renamed_from)
        expansion_count(expansion, *name);
    expansion_count_pairs(expansion, &unit->key.continues);
    expansion_count_pairs(expansion, &unit->key.same_device);
}

struct axis {
    const char *name;
    struct strings values;
};

struct axes {
    LIST_OF(struct axis);
    size_t points;
};

static int gather_axes(struct arena *arena, struct axes *axes, const struct layers *layers,
                       const struct map *overrides, size_t room, struct error *err) {
    struct node declared = merged(arena, layers, "axes");
    struct pairs variables = platform_variables(arena, layers);
    *axes = (struct axes){.points = 1};
    EACH (entry, &declared) {
        const char *name = entry->key->text;
        const struct strings *override = map_get(overrides, name);
        struct axis axis = {name, override ? *override : node_strings(arena, entry->value)};
        if (pairs_get(&variables, name))
            return fail_at(err, entry->key, "\"%s\" is both an axis and a variable of platform \"%s\"", name,
                           layers->platform);
        axes->points = axes->points > room ? axes->points : axes->points * axis.values.count;
        LIST_PUSH(arena, axes, axis);
    }
    return 0;
}

/* This goes by the values in the suite, so that a run with --axis cannot take over another value's series. */
static int find_continued(struct arena *arena, struct pairs *continues, const struct layers *layers,
                          struct error *err) {
    const struct node axes = merged(arena, layers, "axes"), chosen = merged(arena, layers, "continues");
    EACH (axis, &axes) {
        struct strings values = node_strings(arena, axis->value);
        if (values.count == 1)
            pairs_set(arena, continues, axis->key->text, values.items[0]);
    }
    EACH (choice, &chosen) {
        /* The suite's choice may concern an axis that only some of its variants have. */
        const char *name = choice->key->text, *value = choice->value->text;
        struct strings values = node_strings(arena, node_get(&axes, name));
        if (strings_contain(&values, value))
            pairs_set(arena, continues, name, value);
        else if (values.count > 1)
            return fail_at(err, choice->value, "\"continues\": the axis \"%s\" has no value \"%s\"%s", name,
                           value, text_suggest(arena, value, &values));
    }
    return 0;
}

int layers_add_units(struct expansion *expansion, struct units *units, const struct layers *layers,
                     const struct node *variant, const struct map *overrides, struct error *err) {
    struct arena *arena = expansion->arena;
    struct unit common = common_part(arena, layers, variant->text);
    const struct node *command = strongest(layers, "command"), *rows = strongest(layers, "rows");
    const struct node env = merged(arena, layers, "env");
    struct axes axes;
    if (!command && !common.skip)
        return fail_at(err, variant, "variant \"%s\" has no \"command\" on platform \"%s\"", variant->text,
                       layers->platform);
    if (common.key.min_speedup.known && !common.key.competitors.count)
        return fail_at(err, strongest(layers, "min-speedup"),
                       "\"min-speedup\" needs \"competitors\", and variant \"%s\" has none", variant->text);
    if (gather_axes(arena, &axes, layers, overrides, MOST_UNITS - units->count, err) ||
        find_continued(arena, &common.key.continues, layers, err))
        return -1;
    if (axes.points > MOST_UNITS - units->count)
        return fail_at(err, variant, "with variant \"%s\" there are more than %d units", variant->text,
                       MOST_UNITS);
    for (size_t point = 0; point < axes.points; point++) {
        struct unit unit = common;
        size_t digits = point;
        EACH (axis, &axes) {
            pairs_set(arena, &unit.key.params, axis->name, axis->values.items[digits % axis->values.count]);
            digits /= axis->values.count;
        }
        struct pairs variables = platform_variables(arena, layers);
        pairs_set(arena, &variables, "variant", variant->text);
        pairs_set_all(arena, &variables, &unit.key.params);
        if (make_command(expansion, &unit.command, command, &variables, err) ||
            make_command(expansion, &unit.profile, strongest(layers, "profile"), &variables, err) ||
            make_rows(expansion, &unit.key, rows, &variables, err) ||
            make_output(expansion, &unit, layers, &variables, err) ||
            make_env(expansion, &unit.env, &env, &variables, err))
            return -1;
        count_copies(expansion, &unit);
        if (expansion_check(expansion, variant, err))
            return -1;
        unit.key.id = unit_id(arena, &unit.key);
        LIST_PUSH(arena, units, unit);
    }
    return 0;
}

int layers_make_fixture(struct expansion *expansion, struct fixture *fixture, const struct layers *layers,
                        struct error *err) {
    struct arena *arena = expansion->arena;
    struct pairs variables = platform_variables(arena, layers);
    *fixture =
        (struct fixture){.suite = layers->suite,
                         .platform = layers->platform,
                         .setup_estimate_seconds = key_seconds(strongest(layers, "setup-estimate"), 0)};
    const struct node versions = merged(arena, layers, "versions");
    fixture->versions = node_pairs(arena, &versions);
    fixture->setup_retries = key_count(strongest(layers, "retries"));
    expansion_count_pairs(expansion, &fixture->versions);
    /* A platform adds to the suite's secrets, and cannot take one away. */
    for (int i = 0; i < LAYERS; i++) {
        struct strings names = node_strings(arena, node_get(layers->maps[i], "secrets"));
        EACH (name, &names)
            LIST_PUSH(arena, &fixture->secrets, *name);
    }
    pairs_set_all(arena, &fixture->env, &variables);
    expansion_count_pairs(expansion, &variables);
    const struct node env = merged(arena, layers, "env");
    EACH (entry, &env) {
        if (strings_contain(&fixture->secrets, entry->key->text))
            return fail_at(
                err, entry->key,
                "\"%s\" is a secret, and the plan would publish it; set it in the runner's environment",
                entry->key->text);
        /* An entry that names the variant or an axis has no value outside a unit. The units report typos. */
        const char *value = NULL;
        if (expansion_substitute(expansion, &value, entry->value, &variables, err) == 0)
            pairs_set(arena, &fixture->env, entry->key->text, value);
    }
    if (make_command(expansion, &fixture->setup, strongest(layers, "setup"), &variables, err) ||
        make_command(expansion, &fixture->health, strongest(layers, "health"), &variables, err))
        return -1;
    return make_command(expansion, &fixture->cleanup, strongest(layers, "cleanup"), &variables, err);
}
