/* A YAML file as a tree whose nodes know their place. Scalars stay text, as they were typed. */
#ifndef KERNLAP_YAML_TREE_H
#define KERNLAP_YAML_TREE_H

#include "base/pairs.h"

enum node_kind { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP };

/* A list's item, which has no key, or a map's entry. */
struct entry {
    const struct node *key, *value;
};

struct node {
    enum node_kind kind;
    const char *text; /* "" unless it is a scalar */
    LIST_OF(struct entry);
    const char *file;
    int line, column;
};

/* Aliases and `<<` merges are followed. Repeated keys, a second document and deep nesting are refused. */
int yaml_tree_load(struct arena *arena, const struct node **root, const char *path, struct error *err);

/* The same, but a file of nothing or only comments gives NULL. */
int yaml_tree_load_or_null(struct arena *arena, const struct node **root, const char *path,
                           struct error *err);

/* NULL if `map` is NULL or no map, or lacks the key. */
const struct node *node_get(const struct node *map, const char *key);

/* The texts of a list, or of one scalar; and those of a map of scalars. A NULL node gives none. */
struct strings node_strings(struct arena *arena, const struct node *node);
struct pairs node_pairs(struct arena *arena, const struct node *node);

/* The node's text, or NULL if it is absent or any of YAML's words for false. */
const char *node_unless_false(const struct node *node);

/* Every scalar becomes a string. */
int node_to_json(struct arena *arena, const char **json, const struct node *node, struct error *err);

/* Puts a node's place before the error. */
#define fail_within_node(err, node) fail_within(err, "%s:%d:%d", (node)->file, (node)->line, (node)->column)
#define fail_at(err, node, ...) (error_set(err, EXIT_BAD_INPUT, __VA_ARGS__), fail_within_node(err, node))

#endif
