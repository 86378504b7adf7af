#include "gate/files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "yaml/tree.h"

enum { MOST_PATTERNS = 2000 };

static bool take(const char **at, const char *word) {
    const char *start = *at + strspn(*at, " \t\n");
    if (!text_starts_with(start, word))
        return false;
    *at = start + strlen(word);
    return true;
}

static const char *take_name(struct arena *arena, const char **at) {
    const char *start = *at += strspn(*at, " \t");
    while (isalnum((unsigned char)**at) || **at == '_')
        ++*at;
    return arena_copy_bytes(arena, start, (size_t)(*at - start));
}

static bool take_comparison(const char **at, const char *variable, struct comparison *comparison) {
    static const struct {
        const char *sign;
        struct comparison comparison;
    } signs[] = {{"<=", {.if_below = true, .if_equal = true}},
                 {">=", {.if_above = true, .if_equal = true}},
                 {"==", {.if_equal = true}},
                 {"!=", {.if_below = true, .if_above = true}},
                 {"<", {.if_below = true}},
                 {">", {.if_above = true}}};
    bool absolute = take(at, "abs(");
    if (!take(at, variable) || (absolute && !take(at, ")")))
        return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (take(at, signs[i].sign)) {
            char *end;
            *comparison = signs[i].comparison;
            comparison->absolute = absolute;
            comparison->bound = strtod(*at, &end);
            bool found = end != *at && isfinite(comparison->bound);
            *at = end;
            return found;
        }
    return false;
}

static bool parse_criteria(struct arena *arena, struct node_rule *rule) {
    const char *at = rule->criteria, *variable = take(&at, "lambda ") ? take_name(arena, &at) : "";
    if (!*variable || !take(&at, ":"))
        return false;
    do {
        struct comparison comparison;
        if (!take_comparison(&at, variable, &comparison))
            return false;
        LIST_PUSH(arena, &rule->any_of, comparison);
    } while (take(&at, "or "));
    return !at[strspn(at, " \t\n")];
}

static int add_pattern(struct arena *arena, struct node_rule *rule, const char *text, struct error *err) {
    const char *slash = strchr(text, '/');
    struct metric_pattern pattern = {.text = text};
    if (!slash)
        return fail_input(err, "the metric \"%s\" is not BENCHMARK/PATTERN", text);
    if (pattern_compile(arena, &pattern.compiled, text, err))
        return -1;
    pattern.benchmark = arena_copy_bytes(arena, text, (size_t)(slash + 1 - text));
    LIST_PUSH(arena, &rule->patterns, pattern);
    return 0;
}

static const char *text_at(const struct node *map, const char *key) {
    return node_get(map, key) ? node_get(map, key)->text : "";
}

static int read_rule(struct arena *arena, struct node_rule *rule, const struct node *map, struct error *err) {
    static const char *const functions[] = {"variance", "value", "failure_check"};
    const char *function = text_at(map, "function");
    size_t index = 0;
    while (index < COUNT_OF(functions) && !text_equal(function, functions[index]))
        index++;
    if (index == COUNT_OF(functions))
        return fail_input(err, "the function \"%s\" is not supported; variance, value and failure_check are",
                          function);
    if (node_unless_false(node_get(map, "store")))
        return fail_input(err, "\"store\" serves only multi_rules, which is not supported");
    rule->function = (enum rule_function)index;
    rule->criteria = text_at(map, "criteria");
    rule->categories = *text_at(map, "categories") ? text_at(map, "categories") : "defective";
    if (!parse_criteria(arena, rule))
        return fail_input(err,
                          "the criteria \"%s\" is not supported; write comparisons such as \"lambda x: x > "
                          "0.05\", joined by \"or\"",
                          rule->criteria);
    struct strings metrics = node_strings(arena, node_get(map, "metrics"));
    EACH (metric, &metrics)
        if (add_pattern(arena, rule, *metric, err))
            return -1;
    return metrics.count ? 0 : fail_input(err, "it has no \"metrics\"");
}

int rules_load(struct arena *arena, struct node_rules *rules, const char *path, struct error *err) {
    const struct node *root;
    if (yaml_tree_load(arena, &root, path, err))
        return -1;
    const struct node *all = node_get(node_get(root, "superbench"), "rules");
    if (!all || all->kind != NODE_MAP || !all->count)
        return fail_at(err, root, "there are no rules under \"superbench\", \"rules\"");
    size_t patterns = 0;
    EACH (entry, all) {
        patterns += node_strings(arena, node_get(entry->value, "metrics")).count;
        if (patterns > MOST_PATTERNS)
            return fail_at(err, entry->key, "the rules have more than %d \"metrics\" in all", MOST_PATTERNS);
        LIST_PUSH(arena, rules, (struct node_rule){.name = entry->key->text});
        if (read_rule(arena, &rules->items[rules->count - 1], entry->value, err)) {
            error_prefix(err, "rule \"%s\"", entry->key->text);
            return fail_within_node(err, entry->key);
        }
    }
    return 0;
}
