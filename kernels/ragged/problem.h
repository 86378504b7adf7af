/* The tensors of the sort, and of the copies that it is timed beside and against. */
#ifndef KERNLAP_RAGGED_PROBLEM_H
#define KERNLAP_RAGGED_PROBLEM_H

#include "collectives/team.h"
#include "ragged/phase.h"
#include "ragged/routing.h"

struct tensor_pair {
    struct tensor *from, *to; /* NULL for what does not run */
};

struct ragged_problem {
    const struct team *team; /* the ranks that gather; NULL if a copy stands in for that */
    struct routing routing;
    const struct storage *storage; /* of the tokens on the device; NULL for float32 */
    bool loaded;                   /* so the inputs need not be independent of each other */

    struct tensor *ids, *rows, *weights;
    struct tensor_pair moved[PHASE_COUNT];
    struct tensor_pair gathered[PHASE_COUNT]; /* by the all-gather that runs beside each phase */
    struct tensor_pair copied;                /* by memcpy */
};

/* The routing must be sorted. `runs` says which phases to declare. With 0 for `gather_bytes`, each all-gather
 * is as large as the tokens. */
void ragged_declare(struct ragged_problem *problem, const bool runs[PHASE_COUNT], size_t gather_bytes,
                    struct job *job);

/* Declares a copy that reads and writes, in all, as many bytes as the dispatch. */
void ragged_declare_memcpy(struct ragged_problem *problem, struct job *job);

/* The least that a phase must read and write of tokens and rows. Padding and indices are not counted. */
double ragged_bytes(const struct ragged_problem *problem, enum phase phase);

void ragged_fill_inputs(const struct ragged_problem *problem, uint64_t seed);
void ragged_fill_internals(const struct ragged_problem *problem);

#endif
