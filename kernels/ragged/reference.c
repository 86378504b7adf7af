#include "ragged/reference.h"

#include <math.h>
#include <stdlib.h>

static int compare_slots(const void *left, const void *right, void *context) {
    const int32_t *ids = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return ids[a] != ids[b] ? COMPARE(ids[a], ids[b]) : COMPARE(a, b);
}

void ragged_reference_start(struct arena *arena, struct ragged_reference *reference,
                            const struct ragged_problem *problem) {
    const struct routing *routing = &problem->routing;
    size_t slots = routing_slots(routing), local = routing_local_experts(routing);
    *reference = (struct ragged_reference){
        .problem = problem,
        .order = ARENA_ARRAY(arena, size_t, slots),
        .rank = ARENA_ARRAY(arena, size_t, slots),
        .values = ARENA_ARRAY(arena, double, routing->hidden),
        .magnitudes = ARENA_ARRAY(arena, double, routing->hidden),
    };
    for (size_t slot = 0; slot < slots; slot++) {
        reference->order[slot] = slot;
        reference->first += (size_t)routing->ids[slot] < routing->shard * local;
        reference->end += (size_t)routing->ids[slot] < (routing->shard + 1) * local;
    }
    if (reference->end - reference->first > routing->capacity)
        reference->end = reference->first + routing->capacity;
    qsort_r(reference->order, slots, sizeof *reference->order, compare_slots, routing->ids);
    for (size_t rank = 0; rank < slots; rank++)
        reference->rank[reference->order[rank]] = rank;
}

size_t ragged_reference_rows(const struct ragged_reference *reference, enum phase phase) {
    return phases[phase].to_experts ? reference->end - reference->first : reference->problem->routing.tokens;
}

static void add_term(const struct ragged_reference *reference, enum phase phase, size_t slot,
                     size_t input_row) {
    const struct ragged_problem *problem = reference->problem;
    size_t hidden = problem->routing.hidden;
    const float *input = (const float *)problem->moved[phase].from->host + input_row * hidden;
    double weight = phases[phase].weighted ? ((const float *)problem->weights->host)[slot] : 1;
    for (size_t i = 0; i < hidden; i++) {
        reference->values[i] += weight * input[i];
        reference->magnitudes[i] += fabs(weight * input[i]);
    }
}

void ragged_reference_compute(const struct ragged_reference *reference, enum phase phase, size_t row) {
    const struct routing *routing = &reference->problem->routing;
    for (size_t i = 0; i < routing->hidden; i++)
        reference->values[i] = reference->magnitudes[i] = 0;
    if (phases[phase].to_experts) {
        size_t slot = reference->order[reference->first + row];
        add_term(reference, phase, slot, slot / routing->top_k);
        return;
    }
    for (size_t slot = row * routing->top_k; slot < (row + 1) * routing->top_k; slot++)
        if (reference->rank[slot] >= reference->first && reference->rank[slot] < reference->end)
            add_term(reference, phase, slot, reference->rank[slot] - reference->first);
}
