/* Reads SuperBench's rule files. Their criteria are Python, and are parsed, never evaluated. */
#ifndef KERNLAP_GATE_RULES_FILE_H
#define KERNLAP_GATE_RULES_FILE_H

#include "judge/node_rule.h"

/* Refuses, by name, a rule that is more than simple comparisons. rules_free must follow, also if this fails.
 */
int rules_load(struct arena *arena, struct node_rules *rules, const char *path, struct error *err);
void rules_free(const struct node_rules *rules);

#endif
