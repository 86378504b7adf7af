/* SuperBench's diagnosis rules, in the forms that can be read without being run. */
#ifndef KERNLAP_JUDGE_NODE_RULE_H
#define KERNLAP_JUDGE_NODE_RULE_H

#include "judge/run_index.h"
#include "model/finding.h"
#include "pattern/pattern.h"

/* SuperBench's ":3" after a metric's name. */
#define RANK_PARAM "rank"

enum rule_function { RULE_VARIANCE, RULE_VALUE, RULE_FAILURE_CHECK };

/* x < bound and the like, as the signs of x - bound for which it holds. */
struct comparison {
    bool absolute, if_below, if_equal, if_above;
    double bound;
};

struct metric_pattern {
    const char *text, *benchmark;
    const struct pattern *compiled;
};

struct node_rule {
    const char *name, *criteria, *categories;
    enum rule_function function;
    struct {
        LIST_OF(struct comparison);
    } any_of; /* a node is defective if one holds */
    struct {
        LIST_OF(struct metric_pattern);
    } patterns;
};

struct node_rules {
    LIST_OF(struct node_rule);
};

/* A search that passes a limit counts as naming the row, so that rules_judge gets to refuse it. */
bool rule_names(struct arena *arena, const struct node_rule *rule, const struct row *row);

/* Replaces the verdict of a measured series, whose `base` is set if it has one. */
int rules_judge(struct arena *arena, const struct node_rules *rules, struct finding *finding,
                struct error *err);

/* A pattern that matches nothing fails every node under `failure_check`, and gets a note under the others. */
void rules_check_matched(struct judgement *judgement, const struct node_rules *rules,
                         const struct run_index *head);

#endif
