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

/* For `env` and `axes`, which merge by name. */
static struct node merged(struct arena *arena, const struct layers *layers, const char *key) {
    struct node all = {.kind = NODE_MAP};
    for (int i = LAYERS - 1; i >= 0; i--) {
        const struct node *map = node_get(layers->maps[i], key);
        if (map)
            EACH (entry, map)
                if (!node_get(&all, entry->key->text))
                    LIST_PUSH(arena, &all, *entry);
    }
    return all;
}

static int refuse_name(struct arena *arena, const struct node *node, const char *name,
                       const struct pairs *variables, struct error *err) {
    struct strings known = {0};
    EACH (variable, variables)
        LIST_PUSH(arena, &known, variable->key);
    return fail_at(err, node, "unknown name ${%s}%s (write $${%s} to keep it as text)", name,
                   text_suggest(arena, name, &known), name);
}

/* One pass: what is put in is never read again, so a value that holds "${" stays text. */
static int substitute(struct arena *arena, const char **result, const struct node *node,
                      const struct pairs *variables, struct error *err) {
    struct text out = {.arena = arena};
    const char *rest = node->text;
    for (const char *start; (start = strstr(rest, "${"));) {
        bool escaped = start > rest && start[-1] == '$';
        text_add_bytes(&out, rest, (size_t)(start - rest));
        if (escaped) {
            text_add(&out, "{");
            rest = start + 2;
            continue;
        }
        const char *end = strchr(start, '}');
        if (!end)
            return fail_at(err, node, "\"${\" is not closed in \"%s\"", node->text);
        const char *name = arena_copy_bytes(arena, start + 2, (size_t)(end - start - 2));
        const char *value = pairs_get(variables, name);
        if (!value)
            return refuse_name(arena, node, name, variables, err);
        text_add(&out, value);
        rest = end + 1;
    }
    if (rest != node->text)
        text_add(&out, rest);
    *result = out.bytes ? out.bytes : node->text;
    return 0;
}

static int substitute_all(struct arena *arena, struct strings *results, const struct node *node,
                          const struct pairs *variables, struct error *err) {
    struct node single = {.items = &(struct entry){NULL, node}, .count = 1};
    EACH (item, node->kind == NODE_LIST ? node : &single) {
        const char *text = NULL;
        if (substitute(arena, &text, item->value, variables, err))
            return -1;
        LIST_PUSH(arena, results, text);
    }
    return 0;
}

static int make_command(struct arena *arena, struct command *command, const struct node *node,
                        const struct pairs *variables, struct error *err) {
    if (node && node->kind == NODE_LIST)
        return substitute_all(arena, &command->argv, node, variables, err);
    command->script = node ? node->text : NULL;
    return 0;
}

static int make_rows(struct arena *arena, struct unit_key *key, const struct node *node,
                     const struct pairs *variables, struct error *err) {
    struct map seen = {.arena = arena};
    if (!node) {
        LIST_PUSH(arena, &key->rows, key->variant);
        return 0;
    }
    if (substitute_all(arena, &key->rows, node, variables, err))
        return -1;
    EACH (row, &key->rows)
        if (!**row || !map_add(&seen, *row, *row))
            return fail_at(err, node, "for %s, the row \"%s\" is %s", unit_label(arena, key), *row,
                           **row ? "named twice" : "empty");
    return 0;
}

static int make_env(struct arena *arena, struct pairs *env, const struct node *entries,
                    const struct pairs *variables, struct error *err) {
    pairs_set_all(arena, env, variables);
    EACH (entry, entries) {
        const char *value = NULL, *taken = pairs_get(variables, entry->key->text);
        if (substitute(arena, &value, entry->value, variables, err))
            return -1;
        if (taken && !text_equal(taken, value))
            return fail_at(err, entry->key, "\"%s\" is already an axis or a platform's variable",
                           entry->key->text);
        pairs_set(arena, env, entry->key->text, value);
    }
    return 0;
}

static int make_output(struct arena *arena, struct unit *unit, const struct layers *layers,
                       const struct pairs *variables, struct error *err) {
    const struct node *format = strongest(layers, "format"), *results = strongest(layers, "results");
    const struct node *options = strongest(layers, "format-options");
    if (options && !format && !results)
        return fail_at(err, options, "\"format-options\" needs \"format\" or \"results\"");
    unit->output = (struct unit_output){format ? format->text : NULL, NULL, output_options(arena, options)};
    /* A timed variant may stand in a suite whose others leave a file. */
    if (results && !text_equal(unit->output.format, WALL_TIME_FORMAT)) {
        struct pairs literal = output_pattern_variables(arena, variables);
        if (substitute(arena, &unit->output.pattern, results, &literal, err))
            return -1;
    }
    unit->key.matching = output_matching(&unit->output, strongest(layers, "rows") != NULL);
    return 0;
}

static struct pairs platform_variables(struct arena *arena, const struct layers *layers) {
    struct pairs variables = key_pairs(arena, node_get(layers->maps[LAYER_PLATFORM], "vars"));
    pairs_set(arena, &variables, "platform", layers->platform);
    return variables;
}

/* What all the points of a variant share. */
static struct unit common_part(struct arena *arena, const struct layers *layers, const char *variant) {
    const struct node *revision = strongest(layers, "revision");
    const struct node *threshold = strongest(layers, "threshold");
    struct unit unit = {
        .key = {.suite = layers->suite,
                .platform = layers->platform,
                .variant = variant,
                .revision = revision ? revision->text : NULL},
        .tags = key_strings(arena, strongest(layers, "tags")),
        .skip = key_reason(strongest(layers, "skip")),
        .retries = key_count(strongest(layers, "retries")),
        .estimate_seconds = key_seconds(strongest(layers, "estimate"), DEFAULT_ESTIMATE),
        .timeout_seconds = key_seconds(strongest(layers, "timeout"), 0),
    };
    struct error unused;
    unit.key.threshold.known =
        threshold && percent_parse(&unit.key.threshold.value, threshold->text, &unused) == 0;
    return unit;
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
    *axes = (struct axes){.points = 1};
    EACH (entry, &declared) {
        const char *name = entry->key->text;
        const struct strings *override = map_get(overrides, name);
        struct axis axis = {name, override ? *override : key_strings(arena, entry->value)};
        if (node_get(node_get(layers->maps[LAYER_PLATFORM], "vars"), name))
            return fail_at(err, entry->key, "\"%s\" is both an axis and a variable of platform \"%s\"", name,
                           layers->platform);
        axes->points = axes->points > room ? axes->points : axes->points * axis.values.count;
        LIST_PUSH(arena, axes, axis);
    }
    return 0;
}

int layers_add_units(struct arena *arena, struct units *units, const struct layers *layers,
                     const struct node *variant, const struct map *overrides, struct error *err) {
    const struct unit common = common_part(arena, layers, variant->text);
    const struct node *command = strongest(layers, "command"), *rows = strongest(layers, "rows");
    const struct node env = merged(arena, layers, "env");
    struct axes axes;
    if (!command && !common.skip)
        return fail_at(err, variant, "variant \"%s\" has no \"command\" on platform \"%s\"", variant->text,
                       layers->platform);
    if (gather_axes(arena, &axes, layers, overrides, MOST_UNITS - units->count, err))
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
        if (make_command(arena, &unit.command, command, &variables, err) ||
            make_rows(arena, &unit.key, rows, &variables, err) ||
            make_output(arena, &unit, layers, &variables, err) ||
            make_env(arena, &unit.env, &env, &variables, err))
            return -1;
        unit.key.id = unit_id(arena, &unit.key);
        LIST_PUSH(arena, units, unit);
    }
    return 0;
}

int layers_make_fixture(struct arena *arena, struct fixture *fixture, const struct layers *layers,
                        struct error *err) {
    struct pairs variables = platform_variables(arena, layers);
    *fixture =
        (struct fixture){.suite = layers->suite,
                         .platform = layers->platform,
                         .setup_estimate_seconds = key_seconds(strongest(layers, "setup-estimate"), 0)};
    pairs_set_all(arena, &fixture->env, &variables);
    const struct node env = merged(arena, layers, "env");
    EACH (entry, &env) {
        /* An entry that names the variant or an axis has no value outside a unit. The units report typos. */
        const char *value = NULL;
        if (substitute(arena, &value, entry->value, &variables, err) == 0)
            pairs_set(arena, &fixture->env, entry->key->text, value);
    }
    if (make_command(arena, &fixture->setup, strongest(layers, "setup"), &variables, err) ||
        make_command(arena, &fixture->health, strongest(layers, "health"), &variables, err))
        return -1;
    return make_command(arena, &fixture->cleanup, strongest(layers, "cleanup"), &variables, err);
}
