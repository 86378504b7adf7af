#include "judge/node_rule.h"

#include <math.h>
#include <string.h>

/* SuperBench's key. Of our own suites, the suite stands for its benchmark. */
static const char *key_of(struct arena *arena, const struct row *row) {
    const char *rank = pairs_get(&row->params, RANK_PARAM);
    bool prefixed = row->suite && !strchr(row->name, '/');
    return arena_printf(arena, "%s%s%s%s%s", prefixed ? row->suite : "", prefixed ? "/" : "", row->name,
                        rank ? ":" : "", rank ? rank : "");
}

/* These two return what pattern_search does. */
static int search(const struct metric_pattern *pattern, const char *key, struct error *err) {
    return text_starts_with(key, pattern->benchmark) ? pattern_search(pattern->compiled, key, err) : 0;
}

static int search_rule(const struct node_rule *rule, const char *key, struct error *err) {
    EACH (pattern, &rule->patterns) {
        int found = search(pattern, key, err);
        if (found)
            return found;
    }
    return 0;
}

bool rule_names(struct arena *arena, const struct node_rule *rule, const struct row *row) {
    struct error unused;
    return search_rule(rule, key_of(arena, row), &unused) != 0;
}

static bool is_violated(const struct node_rule *rule, double x) {
    EACH (comparison, &rule->any_of) {
        double value = comparison->absolute ? fabs(x) : x;
        if (value < comparison->bound   ? comparison->if_below
            : value > comparison->bound ? comparison->if_above
                                        : comparison->if_equal)
            return true;
    }
    return false;
}

int rules_judge(struct arena *arena, const struct node_rules *rules, struct finding *finding,
                struct error *err) {
    const struct row *row = &finding->row;
    if (finding->verdict == VERDICT_INCOMPARABLE)
        return 0;
    finding->verdict = VERDICT_SAME;
    finding->reason = NULL;
    finding->uncompared = false;
    EACH (rule, rules) {
        int found = search_rule(rule, key_of(arena, row), err);
        if (found < 0)
            return fail_within(err, "rule \"%s\"", rule->name);
        if (!found)
            continue;
        bool relative = rule->function == RULE_VARIANCE;
        if (relative && (!finding->base.known || finding->base.value == 0))
            return fail_input(err, "rule \"%s\" needs a baseline for %s, and %s", rule->name,
                              key_of(arena, row), finding->base.known ? "that is zero" : "there is none");
        if (!is_violated(rule, relative ? (row->value.value - finding->base.value) / finding->base.value
                                        : row->value.value))
            continue;
        finding->verdict = rule->function == RULE_FAILURE_CHECK ? VERDICT_BROKEN : VERDICT_SLOWER;
        finding->reason =
            arena_printf(arena, "%s, by rule %s: %s", rule->categories, rule->name, rule->criteria);
        break;
    }
    return 0;
}

static bool matches_any(struct arena *arena, const struct metric_pattern *pattern,
                        const struct run_index *head) {
    struct error unused;
    EACH (group, head)
        if (search(pattern, key_of(arena, (*group)->worst), &unused) > 0)
            return true;
    return false;
}

static void fail_every_node(struct judgement *judgement, const struct node_rule *rule,
                            const struct metric_pattern *pattern, const struct run_index *head) {
    struct map nodes = {.arena = judgement->arena};
    const char *reason = arena_printf(judgement->arena, "missing: rule %s needs it", rule->name);
    EACH (group, head) {
        const struct row *row = (*group)->worst;
        if (map_add(&nodes, row->node, row))
            LIST_PUSH(
                judgement->arena, judgement,
                (struct finding){.row = {.platform = row->platform, .node = row->node, .name = pattern->text},
                                 .verdict = VERDICT_BROKEN,
                                 .reason = reason});
    }
}

void rules_check_matched(struct judgement *judgement, const struct node_rules *rules,
                         const struct run_index *head) {
    EACH (rule, rules)
        EACH (pattern, &rule->patterns) {
            if (matches_any(judgement->arena, pattern, head))
                continue;
            if (rule->function == RULE_FAILURE_CHECK)
                fail_every_node(judgement, rule, pattern, head);
            else
                JUDGEMENT_ADD(judgement, notes, "In rule %s, %s matches no metric of any node.", rule->name,
                              pattern->text);
        }
}
