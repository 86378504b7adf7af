/* Judges the nodes of a fleet, against each other or against a baseline, and names the defective ones. */
#ifndef KERNLAP_JUDGE_FLEET_H
#define KERNLAP_JUDGE_FLEET_H

#include "judge/match.h"
#include "judge/node_rule.h"
#include "model/finding.h"

/* `baseline` has no nodes; NULL holds each node against its peers. With `rules`, only what they name is
 * judged, and by them. Fails if a rule needs a baseline that there is not. */
int judge_fleet(struct judgement *judgement, const struct run_index *head, const struct base_rows *baseline,
                const struct node_rules *rules, const struct policy *policy, struct error *err);

/* The median of each series over the nodes, less those that `judgement` finds defective. */
struct rows fleet_baseline(struct arena *arena, const struct run_index *head,
                           const struct judgement *judgement);

/* Names a fleet's defective nodes. */
bool is_defect(const struct finding *finding);

/* Adds a note that names each defective node, and why. For after the waivers. */
void defects_summarise(struct judgement *judgement);

#endif
