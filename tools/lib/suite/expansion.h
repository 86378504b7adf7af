/* Puts names' values into a suite's texts, and bounds all the text that suites expand to: axes, variants and
 * platforms multiply, so a small file can stand for more than any memory holds. */
#ifndef KERNLAP_SUITE_EXPANSION_H
#define KERNLAP_SUITE_EXPANSION_H

#include "base/pairs.h"
#include "yaml/tree.h"

/* Start with `{arena}`. */
struct expansion {
    struct arena *arena;
    size_t bytes;
};

/* Counts a text that the plan will hold. It may be NULL. */
void expansion_count(struct expansion *expansion, const char *text);
void expansion_count_pairs(struct expansion *expansion, const struct pairs *pairs);

/* Fails, at this node, once too much has been counted. */
int expansion_check(const struct expansion *expansion, const struct node *node, struct error *err);

/* The node's text with each ${name} replaced. It is counted. */
int expansion_substitute(struct expansion *expansion, const char **result, const struct node *node,
                         const struct pairs *variables, struct error *err);

/* The same for each item of a list, or for one scalar. */
int expansion_substitute_all(struct expansion *expansion, struct strings *results, const struct node *node,
                             const struct pairs *variables, struct error *err);

#endif
