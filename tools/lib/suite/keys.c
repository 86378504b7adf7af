#include "suite/keys.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/map.h"
#include "base/quantity.h"
#include "suite/job_keys.h"
#include "suite/output.h"

enum {
    MOST_RETRIES = 100,
    MOST_VARIABLES = 1000,
    MOST_ROWS = 10000,
    MOST_PLATFORMS = 256,
    MOST_LABELS = 100,
};

/* The value being checked. Errors of a wrong type stand at the value, and name the key. */
struct subject {
    struct arena *arena;
    const char *key;
    const struct node *value;
    enum scope scope;
};

static int must_be(const struct subject *subject, const char *wanted, struct error *err) {
    return fail_at(err, subject->value, "\"%s\" must be %s", subject->key, wanted);
}

static int placed(const struct subject *subject, int result, struct error *err) {
    if (result == 0)
        return 0;
    error_prefix(err, "\"%s\"", subject->key);
    return fail_within_node(err, subject->value);
}

static int check_at_most(const struct subject *subject, size_t most, struct error *err) {
    if (subject->value->count <= most)
        return 0;
    return fail_at(err, subject->value, "\"%s\" has more than %zu entries", subject->key, most);
}

static int check_text(const struct subject *subject, struct error *err) {
    return *subject->value->text ? 0 : must_be(subject, "text, and not empty", err);
}

static int check_duration(const struct subject *subject, struct error *err) {
    return placed(subject, duration_parse_positive(&(double){0}, subject->value->text, err), err);
}

static int check_duration_or_zero(const struct subject *subject, struct error *err) {
    return placed(subject, duration_parse(&(double){0}, subject->value->text, err), err);
}

static int check_retries(const struct subject *subject, struct error *err) {
    return placed(subject, count_parse(&(int){0}, subject->value->text, 0, MOST_RETRIES, err), err);
}

static int check_count(const struct subject *subject, struct error *err) {
    return placed(subject, count_parse(&(int){0}, subject->value->text, 1, 1000000, err), err);
}

static int check_percent(const struct subject *subject, struct error *err) {
    return placed(subject, percent_parse(&(double){0}, subject->value->text, err), err);
}

static bool is_one_of(const char *text, const char *a, const char *b, const char *c) {
    return strcasecmp(text, a) == 0 || strcasecmp(text, b) == 0 || strcasecmp(text, c) == 0;
}

static int check_skip(const struct subject *subject, struct error *err) {
    if (!*subject->value->text || is_one_of(subject->value->text, "true", "yes", "on"))
        return must_be(subject, "the reason for skipping, or false", err);
    return 0;
}

static int check_command(const struct subject *subject, struct error *err) {
    const struct node *value = subject->value;
    if (value->kind != NODE_LIST || !value->count)
        return *value->text ? 0 : must_be(subject, "a script, or a list of a program and its arguments", err);
    EACH (word, value)
        if (word->value->kind != NODE_SCALAR)
            return fail_at(err, word->value, "each word of \"%s\" must be text; put quotes round it",
                           subject->key);
    return *value->items[0].value->text ? 0 : must_be(subject, "a list that starts with a program", err);
}

static int check_new_name(struct map *seen, const struct node *name, const char *key, struct error *err) {
    const struct node *twin = map_get(seen, name->text);
    if (twin)
        return fail_at(err, name, "\"%s\" is in \"%s\" twice; it is also on line %d", name->text, key,
                       twin->line);
    map_add(seen, name->text, name);
    return 0;
}

static int check_values(const struct subject *subject, bool may_be_blank, struct error *err) {
    const struct node *value = subject->value;
    struct map seen = {.arena = subject->arena};
    if (value->kind != NODE_LIST || !value->count)
        return *value->text ? 0 : must_be(subject, "one value, or a list of one or more", err);
    EACH (item, value) {
        if (item->value->kind != NODE_SCALAR || (!may_be_blank && !*item->value->text))
            return fail_at(err, item->value, "each item of \"%s\" must be plain text or a number",
                           subject->key);
        if (check_new_name(&seen, item->value, subject->key, err))
            return -1;
    }
    return 0;
}

static int check_names(const struct subject *subject, struct error *err) {
    return check_values(subject, false, err);
}

static int check_rows(const struct subject *subject, struct error *err) {
    return check_at_most(subject, MOST_ROWS, err) ? -1 : check_names(subject, err);
}

static int check_labels(const struct subject *subject, struct error *err) {
    return check_at_most(subject, MOST_LABELS, err) ? -1 : check_names(subject, err);
}

static bool stays_below(const char *path) {
    return *path != '/' && !text_starts_with(path, "../") && !strstr(path, "/../") && !text_equal(path, "..");
}

static int check_carry(const struct subject *subject, struct error *err) {
    if (check_labels(subject, err))
        return -1;
    const struct strings paths = node_strings(subject->arena, subject->value);
    EACH (path, &paths)
        if (!stays_below(*path) || !(*path)[strspn(*path, "./")])
            return fail_at(err, subject->value,
                           "\"carry\" takes files and folders below the one that the commands start in, and "
                           "\"%s\" is none",
                           *path);
    return 0;
}

static int check_tags(const struct subject *subject, struct error *err) {
    return subject->value->kind == NODE_LIST && !subject->value->count ? 0 : check_names(subject, err);
}

/* Each of these names becomes an environment variable. */
static int check_variable_names(const struct subject *subject, struct error *err) {
    if (subject->value->kind != NODE_MAP)
        return must_be(subject, "a map from names to values", err);
    if (check_at_most(subject, MOST_VARIABLES, err))
        return -1;
    EACH (entry, subject->value) {
        const char *name = entry->key->text, *end = name;
        while (isalnum((unsigned char)*end) || *end == '_')
            end++;
        if (!*name || *end || isdigit((unsigned char)*name))
            return fail_at(
                err, entry->key,
                "\"%s\" becomes an environment variable: use letters, digits and _, and no digit first",
                name);
        if (text_equal(name, "variant") || text_equal(name, "platform") ||
            text_equal(name, "KERNLAP_RESULTS") || text_equal(name, "KERNLAP_FILES") ||
            text_equal(name, "KERNLAP_SIDE") || text_equal(name, "KERNLAP_BUILD"))
            return fail_at(err, entry->key, "\"%s\" is set by kernlap; choose another name", name);
    }
    return 0;
}

static int check_variables(const struct subject *subject, struct error *err) {
    if (check_variable_names(subject, err))
        return -1;
    EACH (entry, subject->value)
        if (entry->value->kind != NODE_SCALAR)
            return fail_at(err, entry->key, "\"%s\" must be text; write \"\" for an empty one",
                           entry->key->text);
    return 0;
}

static int check_axes(const struct subject *subject, struct error *err) {
    if (check_variable_names(subject, err))
        return -1;
    EACH (axis, subject->value)
        if (check_values(&(struct subject){subject->arena, axis->key->text, axis->value, subject->scope},
                         true, err))
            return -1;
    return 0;
}

static int check_versions(const struct subject *subject, struct error *err) {
    bool usable = subject->value->kind == NODE_MAP;
    EACH (entry, subject->value)
        usable = usable && *entry->value->text;
    if (!usable)
        return must_be(subject, "a map from each name to a script that prints its version", err);
    return check_at_most(subject, MOST_LABELS, err);
}

static int check_switch(const struct subject *subject, struct error *err) {
    const bool usable =
        !node_unless_false(subject->value) || is_one_of(subject->value->text, "true", "yes", "on");
    return usable ? 0 : must_be(subject, "true or false", err);
}

static int check_same_device(const struct subject *subject, struct error *err) {
    bool usable = subject->value->kind == NODE_MAP;
    EACH (entry, subject->value)
        usable = usable && *entry->value->text;
    if (!usable)
        return must_be(subject, "a map from a device's old name to its new one", err);
    return check_at_most(subject, MOST_LABELS, err);
}

static int check_metrics(const struct subject *subject, struct error *err) {
    if (subject->value->kind != NODE_MAP)
        return check_labels(subject, err);
    EACH (metric, subject->value) {
        const struct subject threshold = {subject->arena, metric->key->text, metric->value, subject->scope};
        if (!*metric->key->text)
            return fail_at(err, metric->key, "each of \"metrics\" needs a name");
        if (node_unless_false(metric->value) && check_percent(&threshold, err))
            return -1;
    }
    return check_at_most(subject, MOST_LABELS, err);
}

static int check_competitors(const struct subject *subject, struct error *err) {
    if (subject->value->kind != NODE_MAP)
        return must_be(subject, "a map from a param to its values, such as {line: [torch]}", err);
    EACH (param, subject->value)
        if (check_labels(&(struct subject){subject->arena, param->key->text, param->value, subject->scope},
                         err))
            return -1;
    return check_at_most(subject, MOST_LABELS, err);
}

static int check_speedup(const struct subject *subject, struct error *err) {
    if (key_factor(subject->value).known || !node_unless_false(subject->value))
        return 0;
    return must_be(subject, "a number above 0, such as 0.95, or false", err);
}

/* Two variants cannot both continue one history. */
static int check_former_names(struct map *names, const struct node *variants, struct error *err) {
    EACH (variant, variants) {
        const struct node *former = node_get(variant->value, "renamed-from");
        if (!former)
            continue;
        const struct strings texts = node_strings(names->arena, former);
        EACH (text, &texts)
            if (!map_add(names, *text, former))
                return fail_at(
                    err, former,
                    "\"renamed-from\": \"%s\" is also a variant's name, or its former name, on line %d",
                    *text, ((const struct node *)map_get(names, *text))->line);
    }
    return 0;
}

static int check_variants(const struct subject *subject, struct error *err) {
    struct map seen = {.arena = subject->arena};
    if (subject->value->kind != NODE_LIST || !subject->value->count)
        return must_be(subject, "a list of one or more", err);
    EACH (item, subject->value) {
        const struct node *name = variant_name(item->value);
        if (!name || !*name->text)
            return fail_at(err, item->value, "each of \"variants\" must be a name, or a map with a \"name\"");
        if (check_new_name(&seen, name, "variants", err) ||
            (item->value->kind == NODE_MAP && keys_check(subject->arena, item->value, ON_VARIANT, err)))
            return -1;
    }
    return check_former_names(&seen, subject->value, err);
}

static int check_platforms(const struct subject *subject, struct error *err) {
    const struct node *value = subject->value;
    if (!value->count)
        return must_be(subject, "a list of names, or a map from names to overrides", err);
    if (check_at_most(subject, MOST_PLATFORMS, err))
        return -1;
    if (value->kind == NODE_LIST)
        return check_names(subject, err);
    enum scope inner = subject->scope == ON_SUITE ? ON_SUITE_PLATFORM : ON_VARIANT_PLATFORM;
    EACH (entry, value)
        if (keys_check(subject->arena, entry->value, inner, err))
            return -1;
    return 0;
}

static int check_runs_on(const struct subject *subject, struct error *err) {
    if (subject->value->kind != NODE_MAP || !subject->value->count)
        return check_labels(subject, err);
    EACH (entry, subject->value) {
        struct subject part = {subject->arena, entry->key->text, entry->value, subject->scope};
        if (!text_equal(part.key, "group") && !text_equal(part.key, "labels"))
            return fail_at(err, entry->key, "unknown key \"%s\"; \"runs-on\" takes group and labels",
                           part.key);
        if (text_equal(part.key, "group") ? check_text(&part, err) : check_labels(&part, err))
            return -1;
    }
    return 0;
}

static int check_container(const struct subject *subject, struct error *err) {
    return job_keys_check_container(subject->arena, subject->value, err);
}

static int check_format(const struct subject *subject, struct error *err) {
    return check_text(subject, err) ? -1 : output_check_format(subject->arena, subject->value, err);
}

static int check_format_options(const struct subject *subject, struct error *err) {
    return output_check_options(subject->arena, subject->value, err);
}

enum {
    ON_FIXTURE = ON_SUITE | ON_SUITE_PLATFORM,
    ON_UNIT = ON_FIXTURE | ON_VARIANT | ON_VARIANT_PLATFORM,
};

static const struct key {
    const char *name;
    int scopes;
    int (*check)(const struct subject *subject, struct error *err);
} keys[] = {
    {"suite", ON_SUITE, check_text},
    {"variants", ON_SUITE, check_variants},
    {"name", ON_VARIANT, check_text},
    {"renamed-from", ON_VARIANT, check_labels},
    {"platforms", ON_SUITE | ON_VARIANT, check_platforms},
    {"setup", ON_FIXTURE, check_command},
    {"setup-estimate", ON_FIXTURE, check_duration_or_zero},
    {"health", ON_FIXTURE, check_command},
    {"cleanup", ON_FIXTURE, check_command},
    {"versions", ON_FIXTURE, check_versions},
    {"secrets", ON_FIXTURE, check_tags},
    {"carry", ON_SUITE, check_carry},
    {"branches", ON_SUITE, check_labels},
    {"command", ON_UNIT, check_command},
    {"profile", ON_UNIT, check_command},
    {"rows", ON_UNIT, check_rows},
    {"axes", ON_UNIT, check_axes},
    {"continues", ON_UNIT, check_variables},
    {"same-device", ON_UNIT | ON_PLATFORM, check_same_device},
    {"env", ON_UNIT | ON_PLATFORM, check_variables},
    {"estimate", ON_UNIT, check_duration},
    {"timeout", ON_UNIT, check_duration},
    {"retries", ON_UNIT, check_retries},
    {"tags", ON_UNIT, check_tags},
    {"threshold", ON_UNIT, check_percent},
    {"metrics", ON_UNIT, check_metrics},
    {"competitors", ON_UNIT, check_competitors},
    {"min-speedup", ON_UNIT, check_speedup},
    {"skip", ON_UNIT, check_skip},
    {"revision", ON_UNIT, check_text},
    {"format", ON_UNIT, check_format},
    {"format-options", ON_UNIT, check_format_options},
    {"results", ON_UNIT, check_text},
    {"runs-on", ON_PLATFORM, check_runs_on},
    {"container", ON_PLATFORM, check_container},
    {"job-limit", ON_PLATFORM, check_duration},
    {"reserve", ON_PLATFORM, check_duration_or_zero},
    {"max-shards", ON_PLATFORM, check_count},
    {"runners", ON_PLATFORM, check_count},
    {"spread", ON_PLATFORM, check_switch},
    {"gpus", ON_PLATFORM, check_count},
    {"nodes", ON_PLATFORM, check_names},
    {"vars", ON_PLATFORM, check_variables},
};

static const struct key *find_key(const char *name) {
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

static int refuse_key(struct arena *arena, const struct node *name, enum scope scope, struct error *err) {
    const struct key *known = find_key(name->text);
    if (known)
        return fail_at(err, name, "\"%s\" cannot stand here; it belongs %s", name->text,
                       known->scopes & ON_SUITE     ? "at the top of a suite"
                       : known->scopes & ON_VARIANT ? "to a variant"
                                                    : "to a platform in platforms.yml");
    struct strings allowed = {0};
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->scopes & scope)
            LIST_PUSH(arena, &allowed, key->name);
    return fail_at(err, name, "unknown key \"%s\"%s", name->text, text_suggest(arena, name->text, &allowed));
}

int keys_check(struct arena *arena, const struct node *map, enum scope scope, struct error *err) {
    if (map->kind != NODE_MAP && map->kind != NODE_NULL)
        return fail_at(err, map, "expected a map of keys, such as %s",
                       scope == ON_PLATFORM ? "\"runs-on: ...\"" : "\"command: ...\"");
    EACH (entry, map) {
        const struct key *key = find_key(entry->key->text);
        if (!key || !(key->scopes & scope))
            return refuse_key(arena, entry->key, scope, err);
        if (key->check(&(struct subject){arena, key->name, entry->value, scope}, err))
            return -1;
    }
    return 0;
}

double key_seconds(const struct node *node, double fallback) {
    struct error unused;
    double seconds;
    return node && duration_parse(&seconds, node->text, &unused) == 0 ? seconds : fallback;
}

int key_count(const struct node *node) {
    struct error unused;
    int count;
    return node && count_parse(&count, node->text, 0, 1000000, &unused) == 0 ? count : 0;
}

struct number key_percent(const struct node *node) {
    struct number fraction = {0};
    if (node)
        percent_parse_number(&fraction, node->text, &(struct error){0});
    return fraction;
}

struct number key_factor(const struct node *node) {
    char *end = NULL;
    const double factor = node ? strtod(node->text, &end) : 0;
    const bool is_usable = end && !*end && isnormal(factor) && factor > 0;
    return (struct number){is_usable ? factor : 0, is_usable};
}

const struct node *variant_name(const struct node *variant) {
    return variant->kind == NODE_MAP ? node_get(variant, "name") : variant;
}

const struct node *platform_name(const struct entry *platform) {
    return platform->key ? platform->key : platform->value;
}
