#include "linattn/cpu/sharing.h"

#include <math.h>

#include "device/matrix.h"

/* What skimming a segment costs, as a share of its whole backward. Only the balance between threads depends
 * on it. */
#define SKIM_COST 0.25
#define SKIM_COST_OF_DELTA_RULE 0.5

/* With this many tasks for each thread, it matters little that the last ones leave some threads idle. */
enum { PLENTY_OF_TASKS = 16 };

/* Neighbouring heads lie on the same pages. Taken in turns they share the cost of translating those
 * addresses, which is high under a hypervisor. But no group may be so large that it leaves a thread idle. */
static size_t group_size(const struct problem *problem, size_t threads) {
    const struct shape *shape = &problem->shape;
    size_t equal_heads = problem->variant->varlen ? shape->heads : shape->sequences * shape->heads;
    size_t group = MOST_GROUPED_HEADS;
    for (; group > 1; group--) {
        size_t tasks = equal_heads / group;
        if (shape->heads % group == 0 && (tasks % threads == 0 || tasks >= PLENTY_OF_TASKS * threads))
            break;
    }
    return group;
}

struct sharing sharing_for(const struct problem *problem, size_t threads) {
    size_t heads = problem->shape.sequences * problem->shape.heads;
    size_t group = group_size(problem, threads), parts = threads > heads ? threads / heads : 1;
    return (struct sharing){group, parts, .tasks = heads / group * parts};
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
