#include "judge/fleet.h"

#include <math.h>

#include "judge/defects.h"
#include "judge/peers.h"

/* With this many peers their spread means something, and a node within this many deviations of them is no
 * outlier. */
enum { PEERS_FOR_SPREAD = 8 };
#define OUTLIER_DEVIATIONS 4.0

struct fleet {
    struct arena *arena;
    struct map by_series, nodes_by_place; /* to struct peers and struct strings */
    struct map in_baseline;               /* the series that it has a value for */
    LIST_OF(struct peers *);
    const struct node_rules *rules;
    bool against_peers;
    struct error *err;
    int result;
};

static const char *key_without_node(struct arena *arena, const struct row *row) {
    struct row anywhere = *row;
    anywhere.node = NULL;
    return row_series_key(arena, &anywhere);
}

static struct fleet survey(struct arena *arena, const struct sheet *head, const struct map *left_out) {
    struct fleet fleet = {
        .arena = arena, .by_series.arena = arena, .nodes_by_place.arena = arena, .in_baseline.arena = arena};
    struct map seen = {.arena = arena};
    EACH (each, head) {
        const struct line_group *group = *each;
        const char *node = group->gravest->node, *place = place_key(arena, group->gravest);
        map_add(&fleet.nodes_by_place, place, ARENA_NEW(arena, struct strings));
        if (map_add(&seen, arena_printf(arena, "%s %s", place, node), node))
            LIST_PUSH(arena, (struct strings *)map_get(&fleet.nodes_by_place, place), node);
        if (!status_is_fine(group->gravest->status) || (left_out && map_get(left_out, node)))
            continue;
        EACH (line, &group->measured) {
            const char *key = key_without_node(arena, *line);
            if (map_add(&fleet.by_series, key, ARENA_NEW(arena, struct peers)))
                LIST_PUSH(arena, &fleet, map_get(&fleet.by_series, key));
            LIST_PUSH(arena, (struct peers *)map_get(&fleet.by_series, key), *line);
        }
    }
    EACH (peers, &fleet)
        summarise_peers(arena, *peers);
    return fleet;
}

static struct rows typical_rows(const struct fleet *fleet) {
    struct rows rows = {0};
    EACH (peers, fleet)
        LIST_PUSH(fleet->arena, &rows, (*peers)->typical);
    return rows;
}

/* SuperBench's baselines give one value for all ranks of a metric. */
static struct rows with_ranks(const struct fleet *fleet, const struct rows *baseline) {
    struct arena *arena = fleet->arena;
    struct map given = {.arena = arena}, spread = {.arena = arena};
    struct rows rows = {0};
    EACH (row, baseline)
        map_add(&given, row_series_key(arena, row), row);
    EACH (peers, fleet) {
        struct row ranked = (*peers)->typical, plain = ranked;
        plain.params = (struct pairs){0};
        EACH (param, &ranked.params)
            if (!text_equal(param->key, RANK_PARAM))
                LIST_PUSH(arena, &plain.params, *param);
        const struct row *general = map_get(&given, row_series_key(arena, &plain));
        if (!general || map_get(&given, row_series_key(arena, &ranked)))
            continue;
        map_add(&spread, row_series_key(arena, &plain), general);
        plain = *general;
        plain.params = ranked.params;
        LIST_PUSH(arena, &rows, plain);
    }
    EACH (row, baseline)
        if (!map_get(&spread, row_series_key(arena, row)) ||
            map_get(&fleet->by_series, row_series_key(arena, row)))
            LIST_PUSH(arena, &rows, *row);
    return rows;
}

static bool is_judged(const struct fleet *fleet, const struct row *row) {
    EACH (rule, fleet->rules)
        if (rule_names(fleet->arena, rule, row))
            return true;
    return !fleet->rules->count;
}

/* What the baseline has, and then whatever else any node has. */
static struct sheet expected_of_each_node(struct fleet *fleet, const struct rows *baseline) {
    struct rows wanted = baseline ? with_ranks(fleet, baseline) : (struct rows){0}, rows = {0};
    EACH (row, &wanted)
        map_add(&fleet->in_baseline, row_series_key(fleet->arena, row), "");
    EACH (peers, fleet)
        LIST_PUSH(fleet->arena, &wanted, (*peers)->typical);
    struct map taken = {.arena = fleet->arena};
    EACH (each, &wanted) {
        struct row row = *each;
        const struct strings *nodes = map_get(&fleet->nodes_by_place, place_key(fleet->arena, &row));
        if (!nodes || !is_judged(fleet, &row) || !map_add(&taken, row_series_key(fleet->arena, &row), ""))
            continue;
        EACH (node, nodes) {
            row.node = *node;
            LIST_PUSH(fleet->arena, &rows, row);
        }
    }
    return sheet_of_rows(fleet->arena, rows);
}

static void doubt_within_spread(struct arena *arena, struct finding *finding, const struct peers *peers) {
    double distance = fabs(in_typical_unit(peers, &finding->row) - peers->typical.value.value);
    if (peers->sorted_count <= PEERS_FOR_SPREAD || distance > OUTLIER_DEVIATIONS * peers->deviation)
        return;
    finding->kind = finding->kind == FOUND_SLOWER ? FOUND_INCONCLUSIVE : FOUND_SAME;
    if (finding->kind == FOUND_INCONCLUSIVE)
        finding->reason = arena_printf(arena, "the nodes differ among themselves by about %.1f%%",
                                       100 * peers->deviation / peers->typical.value.value);
}

static void judge_series(void *context, struct finding *finding, const struct subject *subject) {
    struct fleet *fleet = context;
    struct arena *arena = fleet->arena;
    const char *key = key_without_node(arena, &finding->row);
    const struct peers *peers = map_get(&fleet->by_series, key);
    bool has_base = subject->base && (fleet->against_peers || map_get(&fleet->in_baseline, key));
    struct row base = has_base ? *subject->base : (struct row){0};
    if (has_base && fleet->against_peers && is_peer(arena, peers, &finding->row))
        base.value = median_of_others(peers, in_typical_unit(peers, &finding->row));
    if (base.value.known)
        judge_values(arena, finding, &base, subject->threshold, subject->threshold, FOUND_FASTER);
    if (fleet->rules->count)
        fleet->result = fleet->result ? fleet->result : rules_judge(arena, fleet->rules, finding, fleet->err);
    else if (fleet->against_peers && (finding->kind == FOUND_SLOWER || finding->kind == FOUND_FASTER))
        doubt_within_spread(arena, finding, peers);
}

static struct sheet judged_part(const struct fleet *fleet, const struct sheet *head) {
    struct rows rows = {0};
    if (!fleet->rules->count)
        return *head;
    EACH (group, head)
        if (is_judged(fleet, (*group)->gravest))
            EACH (line, *group)
                LIST_PUSH(fleet->arena, &rows, **line);
    return sheet_of_rows(fleet->arena, rows);
}

static bool same_model(const struct row *a, const struct row *b) {
    return !a->device || !b->device || text_equal(a->device, b->device);
}

static const char *name_key(struct arena *arena, const struct row *row) {
    return row_key(arena, &(struct row){.suite = row->suite, .platform = row->platform, .name = row->name});
}

/* A skip has its unit's params, to which the nodes that ran it may have added. */
static bool others_ran(const struct rows *typical, const struct row *skipped) {
    EACH (peer, typical) {
        bool same_case = same_model(peer, skipped);
        EACH (param, &skipped->params)
            same_case = same_case && text_equal(param->value, pairs_get(&peer->params, param->key));
        if (same_case)
            return true;
    }
    return false;
}

/* A node that has lost a device skips what needs it. Another model may simply lack the feature. */
static void condemn_skips(struct judgement *judgement, const struct fleet *fleet) {
    struct arena *arena = judgement->arena;
    struct map by_name = {.arena = arena};
    EACH (peers, fleet) {
        const char *key = name_key(arena, &(*peers)->typical);
        map_add(&by_name, key, ARENA_NEW(arena, struct rows));
        LIST_PUSH(arena, (struct rows *)map_get(&by_name, key), (*peers)->typical);
    }
    EACH (finding, judgement) {
        const struct row *row = &finding->row;
        const struct rows *typical =
            finding->kind == FOUND_SKIPPED ? map_get(&by_name, name_key(arena, row)) : NULL;
        if (!typical || !others_ran(typical, row))
            continue;
        finding->kind = FOUND_BROKEN;
        finding->reason = arena_printf(arena, "other nodes ran it, and this one skipped it%s%s",
                                       row->reason ? ": " : "", row->reason ? row->reason : "");
    }
}

int judge_fleet(struct judgement *judgement, const struct sheet *head, const struct rows *baseline,
                const struct node_rules *rules, const struct policy *policy, struct error *err) {
    struct arena *arena = judgement->arena;
    EACH (group, head)
        if (!(*group)->gravest->node)
            return fail_input(
                err, "--fleet: %s names no node; give its platform \"nodes\", or each row a \"node\"",
                row_label(arena, (*group)->gravest));
    struct fleet fleet = survey(arena, head, NULL);
    fleet.rules = rules;
    fleet.against_peers = !baseline;
    fleet.err = err;
    struct sheet judged = judged_part(&fleet, head), expected = expected_of_each_node(&fleet, baseline);
    judgement->baseline = AGAINST_FLEET;
    match_series(judgement, &judged, &expected, policy, judge_series, &fleet);
    condemn_skips(judgement, &fleet);
    rules_check_matched(judgement, rules, head);
    return fleet.result;
}

struct rows fleet_baseline(struct arena *arena, const struct sheet *head, const struct judgement *judgement) {
    struct map defective = {.arena = arena};
    EACH (finding, judgement)
        if (is_defect(finding))
            map_add(&defective, finding->row.node, finding);
    struct fleet fleet = survey(arena, head, &defective);
    return typical_rows(&fleet);
}
