/* The files that tell the gate what to accept. */
#ifndef KERNLAP_GATE_FILES_H
#define KERNLAP_GATE_FILES_H

#include "judge/golden.h"
#include "judge/node_rule.h"
#include "judge/waiver.h"

/* The golden file. docs/reference/formats.md describes it. Takes our own format, or any that holds results.
 */
int golden_load(struct arena *arena, struct golden *golden, const char *path, struct error *err);
int golden_save(struct arena *arena, const struct golden *golden, const char *path, struct error *err);

/* Reads SuperBench's rule files. Their criteria are Python, and are parsed, never evaluated. Refuses, by
 * name, a rule that is more than simple comparisons. */
int rules_load(struct arena *arena, struct node_rules *rules, const char *path, struct error *err);

/* Reads a waivers file: a YAML list, which may be empty. */
int waivers_load(struct arena *arena, struct waivers *waivers, const char *path, struct error *err);

#endif
