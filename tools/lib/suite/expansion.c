#include "suite/expansion.h"

#include <string.h>

/* A short text takes more room in memory and in a plan than its bytes do. */
enum { LARGEST_EXPANSION = 256 << 20, TEXT_OVERHEAD = 32 };

void expansion_count(struct expansion *expansion, const char *text) {
    expansion->bytes += text ? strlen(text) + TEXT_OVERHEAD : 0;
}

void expansion_count_pairs(struct expansion *expansion, const struct pairs *pairs) {
    EACH (pair, pairs)
        expansion->bytes += strlen(pair->key) + strlen(pair->value) + TEXT_OVERHEAD;
}

int expansion_check(const struct expansion *expansion, const struct node *node, struct error *err) {
    if (expansion->bytes <= LARGEST_EXPANSION)
        return 0;
    return fail_at(err, node, "the units' commands, rows and variables come to more than %d MiB in all",
                   LARGEST_EXPANSION >> 20);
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
int expansion_substitute(struct expansion *expansion, const char **result, const struct node *node,
                         const struct pairs *variables, struct error *err) {
    struct arena *arena = expansion->arena;
    struct text out = {.arena = arena};
    expansion_count(expansion, node->text);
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
        expansion->bytes += strlen(value);
        if (expansion_check(expansion, node, err))
            return -1;
        text_add(&out, value);
        rest = end + 1;
    }
    if (rest != node->text)
        text_add(&out, rest);
    *result = out.bytes ? out.bytes : node->text;
    return expansion_check(expansion, node, err);
}

int expansion_substitute_all(struct expansion *expansion, struct strings *results, const struct node *node,
                             const struct pairs *variables, struct error *err) {
    struct node single = {.items = &(struct entry){NULL, node}, .count = 1};
    EACH (item, node->kind == NODE_LIST ? node : &single) {
        const char *text = NULL;
        if (expansion_substitute(expansion, &text, item->value, variables, err))
            return -1;
        LIST_PUSH(expansion->arena, results, text);
    }
    return 0;
}
