#include "judge/fleet.h"

#include <math.h>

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

static struct fleet gather_peers(struct arena *arena, const struct run_index *head,
                                 const struct map *left_out) {
    struct fleet fleet = {
        .arena = arena, .by_series.arena = arena, .nodes_by_place.arena = arena, .in_baseline.arena = arena};
    struct map seen = {.arena = arena};
    EACH (each, head) {
        const struct line_group *group = *each;
        const char *node = group->worst->node, *place = place_key(arena, group->worst);
        map_add(&fleet.nodes_by_place, place, ARENA_NEW(arena, struct strings));
        if (map_add(&seen, arena_printf(arena, "%s %s", place, node), node))
            LIST_PUSH(arena, (struct strings *)map_get(&fleet.nodes_by_place, place), node);
        if (!status_is_fine(group->worst->status) || (left_out && map_get(left_out, node)))
            continue;
        EACH (line, &group->measured) {
            const char *key = key_without_node(arena, *line);
            if (map_add(&fleet.by_series, key, ARENA_NEW(arena, struct peers)))
                LIST_PUSH(arena, &fleet, map_get(&fleet.by_series, key));
            struct peers *peers = map_get(&fleet.by_series, key);
            LIST_PUSH(arena, peers, *line);
            peers->unit = group->outcome ? &group->outcome->unit : NULL;
            peers->leads |= *line == group->lead;
        }
    }
    EACH (peers, &fleet)
        summarise_peers(arena, head->record, *peers);
    return fleet;
}

static struct rows typical_rows(const struct fleet *fleet) {
    struct rows rows = {0};
    EACH (peers, fleet)
        LIST_PUSH(fleet->arena, &rows, (*peers)->typical);
    return rows;
}

/* SuperBench's baselines give one value for all ranks of a metric. */
static struct base_rows with_ranks(const struct fleet *fleet, const struct base_rows *baseline) {
    struct arena *arena = fleet->arena;
    struct map given = {.arena = arena}, spread = {.arena = arena};
    struct base_rows rows = {0};
    EACH (old, baseline)
        map_add(&given, row_series_key(arena, &old->row), old);
    EACH (peers, fleet) {
        struct row ranked = (*peers)->typical, plain = ranked;
        plain.params = pairs_with(arena, &ranked.params, RANK_PARAM, NULL);
        const struct base_row *general = map_get(&given, row_series_key(arena, &plain));
        if (!general || map_get(&given, row_series_key(arena, &ranked)))
            continue;
        map_add(&spread, row_series_key(arena, &plain), general);
        struct base_row for_rank = *general;
        for_rank.row.params = ranked.params;
        LIST_PUSH(arena, &rows, for_rank);
    }
    EACH (old, baseline) {
        const char *key = row_series_key(arena, &old->row);
        if (!map_get(&spread, key) || map_get(&fleet->by_series, key))
            LIST_PUSH(arena, &rows, *old);
    }
    return rows;
}

static bool is_judged(const struct fleet *fleet, const struct row *row) {
    EACH (rule, fleet->rules)
        if (rule_names(fleet->arena, rule, row))
            return true;
    return !fleet->rules->count;
}

/* What the baseline has, and then whatever else any node has. */
static struct base_rows expected_of_each_node(struct fleet *fleet, const struct lineage *lineage,
                                              const struct base_rows *baseline) {
    struct arena *arena = fleet->arena;
    struct base_rows wanted = baseline ? with_ranks(fleet, baseline) : (struct base_rows){0}, rows = {0};
    EACH (old, &wanted) {
        old->row = lineage_rename(lineage, old);
        map_add(&fleet->in_baseline, row_series_key(arena, &old->row), "");
    }
    EACH (peers, fleet)
        LIST_PUSH(arena, &wanted, (struct base_row){(*peers)->typical, (*peers)->unit, (*peers)->leads});
    struct map taken = {.arena = arena};
    EACH (each, &wanted) {
        struct base_row old = *each;
        const struct strings *nodes = map_get(&fleet->nodes_by_place, place_key(arena, &old.row));
        if (!nodes || !is_judged(fleet, &old.row) || !map_add(&taken, row_series_key(arena, &old.row), ""))
            continue;
        EACH (node, nodes) {
            old.row.node = *node;
            LIST_PUSH(arena, &rows, old);
        }
    }
    return rows;
}

static void doubt_within_spread(struct arena *arena, struct finding *finding, const struct peers *peers) {
    double distance = fabs(in_typical_unit(peers, &finding->row) - peers->typical.value.value);
    if (peers->sorted_count <= PEERS_FOR_SPREAD || distance > OUTLIER_DEVIATIONS * peers->deviation)
        return;
    finding->verdict = finding->verdict == VERDICT_SLOWER ? VERDICT_INCONCLUSIVE : VERDICT_SAME;
    if (finding->verdict == VERDICT_INCONCLUSIVE)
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
    bool among_peers = has_base && fleet->against_peers && is_peer(arena, peers, &finding->row);
    bool split = among_peers && peers->fast_median.known && peers->split_size > subject->threshold;
    if (among_peers)
        base.value =
            split ? peers->fast_median : median_of_others(peers, in_typical_unit(peers, &finding->row));
    if (base.value.known)
        judge_values(arena, finding, &base, subject->threshold, subject->threshold, VERDICT_FASTER);
    if (fleet->rules->count)
        fleet->result = fleet->result ? fleet->result : rules_judge(arena, fleet->rules, finding, fleet->err);
    else if (split && is_in_slow_group(peers, &finding->row) && finding->verdict == VERDICT_SLOWER)
        finding->reason = "the nodes fall into a fast and a slow group, and the base is that of the fast one";
    else if (among_peers && (finding->verdict == VERDICT_SLOWER || finding->verdict == VERDICT_FASTER))
        doubt_within_spread(arena, finding, peers);
}

static struct run_index judged_part(const struct fleet *fleet, const struct run_index *head) {
    struct rows rows = {0};
    if (!fleet->rules->count)
        return *head;
    EACH (group, head)
        if (is_judged(fleet, (*group)->worst))
            EACH (line, *group)
                LIST_PUSH(fleet->arena, &rows, **line);
    /* The rules say what is expected, but each row keeps its unit, which knows its competitors. */
    struct run_index part = run_index_of_rows(fleet->arena, rows);
    EACH (group, &part)
        (*group)->outcome = run_index_find(head, (*group)->worst)->outcome;
    return part;
}

int judge_fleet(struct judgement *judgement, const struct run_index *head, const struct base_rows *baseline,
                const struct node_rules *rules, const struct policy *policy, struct error *err) {
    struct arena *arena = judgement->arena;
    EACH (group, head)
        if (!(*group)->worst->node)
            return fail_input(
                err, "--fleet: %s names no node; give its platform \"nodes\", or each row a \"node\"",
                row_label(arena, (*group)->worst));
    struct fleet fleet = gather_peers(arena, head, NULL);
    fleet.rules = rules;
    fleet.against_peers = !baseline;
    fleet.err = err;
    struct policy own_policy = *policy;
    own_policy.needs_no_direction = rules->count > 0;
    const struct run_index judged = judged_part(&fleet, head);
    const struct lineage lineage = lineage_of(arena, &judged, &policy->same_device);
    const struct base_rows expected = expected_of_each_node(&fleet, &lineage, baseline);
    judgement->baseline = AGAINST_FLEET;
    match_series(judgement, &lineage, &expected, &own_policy, judge_series, &fleet);
    rules_check_matched(judgement, rules, head);
    return fleet.result;
}

struct rows fleet_baseline(struct arena *arena, const struct run_index *head,
                           const struct judgement *judgement) {
    struct map defective = {.arena = arena};
    EACH (finding, judgement)
        if (is_defect(finding))
            map_add(&defective, finding->row.node, finding);
    struct fleet fleet = gather_peers(arena, head, &defective);
    return typical_rows(&fleet);
}
