#include "suite/job_keys.h"

#include <string.h>

static const struct container_key {
    const char *name;
    enum node_kind kind;
    const char *wanted;
} container_keys[] = {
    {"image", NODE_SCALAR, "text"},
    {"options", NODE_SCALAR, "text"},
    {"env", NODE_MAP, "a map from names to text"},
    {"ports", NODE_LIST, "a list of text"},
    {"volumes", NODE_LIST, "a list of text"},
    {"credentials", NODE_MAP, "a map with a username and a password"},
};

static bool has_shape(const struct node *value, enum node_kind kind) {
    EACH (entry, value)
        if (entry->value->kind == NODE_LIST || entry->value->kind == NODE_MAP)
            return false;
    return value->kind == kind;
}

static int check_entry(struct arena *arena, const struct entry *entry, struct error *err) {
    struct strings known = {0};
    for (const struct container_key *key = container_keys; key < container_keys + COUNT_OF(container_keys);
         key++) {
        LIST_PUSH(arena, &known, key->name);
        if (text_equal(entry->key->text, key->name))
            return has_shape(entry->value, key->kind)
                       ? 0
                       : fail_at(err, entry->value, "\"%s\" must be %s", key->name, key->wanted);
    }
    return fail_at(err, entry->key, "unknown key \"%s\" in \"container\"%s", entry->key->text,
                   text_suggest(arena, entry->key->text, &known));
}

int job_keys_check_container(struct arena *arena, const struct node *container, struct error *err) {
    if (container->kind == NODE_MAP)
        EACH (entry, container)
            if (check_entry(arena, entry, err))
                return -1;
    const struct node *image = container->kind == NODE_MAP ? node_get(container, "image") : container;
    if (image && *image->text)
        return 0;
    return fail_at(err, container, "\"container\" must be an image, or a map with an \"image\"");
}

int job_keys_refuse_expressions(const struct node *node, struct error *err) {
    if (strstr(node->text, "${{"))
        return fail_at(err, node,
                       "GitHub would not evaluate ${{ }} here. For a private image, log the runner in with "
                       "`docker login`; give benchmarks their secrets with the input secret-env");
    EACH (entry, node)
        if (job_keys_refuse_expressions(entry->value, err))
            return -1;
    return 0;
}
