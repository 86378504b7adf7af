#include "gate/kept_report.h"

#include "judge/paired.h"
#include "model/gate_report.h"

static struct strings metrics_in(struct arena *arena, const struct run_index *head) {
    struct map seen = {.arena = arena};
    struct strings metrics = {0};
    EACH (group, head)
        EACH (line, &(*group)->measured)
            if ((*line)->metric && map_add(&seen, (*line)->metric, *line))
                LIST_PUSH(arena, &metrics, (*line)->metric);
    return metrics;
}

/* Judges the pairs again with every metric gated, and takes the intervals that the gate did not give. */
static void add_ungated(struct gate_report *report, const struct run_index *head, const struct plan *plan,
                        struct policy policy) {
    struct arena *arena = report->judgement.arena;
    struct judgement everything = {.arena = arena};
    struct map gated = {.arena = arena};
    EACH (finding, &report->judgement)
        map_add(&gated, row_series_key(arena, &finding->row), finding);
    policy.metrics = metrics_in(arena, head);
    judge_pairs(&everything, head, plan, &policy);
    EACH (finding, &everything)
        if (finding->row.value.known && !map_get(&gated, row_series_key(arena, &finding->row)))
            LIST_PUSH(arena, &report->ungated, *finding);
}

int kept_report_store(const struct store_address *store, const struct judgement *judgement,
                      const struct run_index *head, const struct plan *plan, const struct policy *policy,
                      struct error *err) {
    struct gate_report report = {.judgement = *judgement};
    struct record record = *head->record;
    struct store_changes changes;
    if (!record.outcomes.count)
        return 0;
    add_ungated(&report, head, plan, *policy);
    gate_report_attach(judgement->arena, &record, &report);
    return store_add(store, &(struct records){&record, 1, 1}, &changes, err);
}
