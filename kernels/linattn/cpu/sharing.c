#include "linattn/cpu/sharing.h"

#include <math.h>

#include "device/matrix.h"

/* What skimming a segment costs, as a share of its whole backward. Only the balance between threads depends
 * on it. */
#define SKIM_COST 0.25
#define SKIM_COST_OF_DELTA_RULE 0.5

/* Neighbouring heads lie on the same pages. Taken in turns they share the cost of translating those addresses, which is
 * high under a hypervisor. But threads do not run equally fast, so a group takes only three quarters of a thread's fair
 * share of what is left, and the small groups at the end even things out. */
static size_t group_size(const struct problem *problem, size_t heads_left, size_t threads) {
    size_t equal_sequences = problem->variant->varlen ? 1 : problem->shape.sequences;
    size_t size = threads == 1 ? heads_left : 3 * heads_left * equal_sequences / (4 * threads);
    size = size < heads_left ? size : heads_left;
    return size < 1 ? 1 : size < MOST_GROUPED_HEADS ? size : MOST_GROUPED_HEADS;
}

struct sharing sharing_for(struct arena *arena, const struct problem *problem, size_t threads) {
    const struct shape *shape = &problem->shape;
    const size_t all_heads = shape->sequences * shape->heads;
    struct sharing sharing = {.parts = threads > all_heads ? threads / all_heads : 1};
    for (struct range group = {0}; group.end < shape->heads;) {
        group = (struct range){group.end, group.end + group_size(problem, shape->heads - group.end, threads)};
        LIST_PUSH(arena, &sharing, group);
    }
    sharing.tasks = shape->sequences * sharing.count * sharing.parts;
    return sharing;
}

/* Parts take whole cache lines of each row. */
struct range sharing_columns(size_t dim, size_t part, size_t parts) {
    size_t lines = (dim + MATRIX_STEP - 1) / MATRIX_STEP;
    size_t end = part + 1 == parts ? dim : lines * (part + 1) / parts * MATRIX_STEP;
    return (struct range){lines * part / parts * MATRIX_STEP, end};
}

/* The segments that are left once `taken` parts have had theirs, from the sequence's end. Each part skims
 * those of the parts before it, so for all to finish together their shares fall geometrically. */
static size_t segments_left(const struct variant *variant, size_t segments, size_t taken, size_t parts) {
    double ratio = 1 - (variant->delta ? SKIM_COST_OF_DELTA_RULE : SKIM_COST);
    double share = (1 - pow(ratio, (double)taken)) / (1 - pow(ratio, (double)parts));
    return segments - (size_t)lround(share * (double)segments);
}

struct range sharing_segments(const struct variant *variant, size_t segments, size_t part, size_t parts) {
    return (struct range){segments_left(variant, segments, part + 1, parts),
                          segments_left(variant, segments, part, parts)};
}
