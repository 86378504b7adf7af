/* The part of the ragged-sort benchmark that is the same on every device. A back end's state starts with a
 * struct ragged, and its plan fills in `engine` and calls ragged_plan. A collectives program sets
 * `problem.team` before that. */
#ifndef KERNLAP_RAGGED_RAGGED_H
#define KERNLAP_RAGGED_RAGGED_H

#include "ragged/budget.h"
#include "ragged/verify.h"

/* Work that starts together, and is over when all of it is. What takes no part is NULL. */
struct step {
    const struct grant *grant;
    const struct movement *movement; /* on the granted units */
    const struct plain_copy *memcpy; /* on the same, in place of a movement */
    const struct plain_copy *gather; /* on the units beside them; a team's all-gather is not the engine's */
};

/* What a device does for the benchmark. `state` is the back end's. */
struct ragged_engine {
    int units;
    const char *unit_name;         /* in the plural */
    const char *gather_label;      /* what stands in for an all-gather */
    const struct storage *storage; /* of the tokens */
    bool has_memcpy;

    /* `grant` comes as a cap would fill it in. This corrects it for what the device can do, and names the
     * mechanism. With `reserve` it keeps the two sides apart, or fails; without, it only caps them, and gives
     * up what an earlier call reserved. */
    int (*grant)(void *state, struct grant *grant, bool reserve, struct error *err);
    int (*run)(void *state, const struct step *step, struct error *err);
};

struct ragged_options {
    const char *shape, *routing, *shard, *confine;
    struct number capacity;
    struct strings budgets, phases;
    bool half;
    int gather_mebibytes;
};

struct ragged {
    struct ragged_options options;
    struct ragged_engine engine;

    struct arena *arena;
    struct ragged_problem problem;
    struct ragged_reference reference;
    struct accepted_output accepted[PHASE_COUNT];
    struct grants grants;
    struct {
        LIST_OF(struct budget);
    } budgets;
    struct {
        LIST_OF(struct ragged_row);
    } rows; /* one for each of the job's */
};

#define RAGGED_OUTCOME "best-budget"

enum { RAGGED_OPTION_COUNT = 9 };
extern const struct option_spec ragged_option_specs[RAGGED_OPTION_COUNT];
extern const char ragged_notes[];

int ragged_plan(struct ragged *ragged, struct job *job, struct error *err);
void ragged_generate(void *state, uint64_t seed);
void ragged_derive(void *state);
int ragged_launch(void *state, const struct row *row, struct error *err);
void ragged_verify(void *state, const struct row *row, struct verdict *verdict);
void ragged_compare(void *state, const struct rounds *rounds, struct conclusion *conclusion);

#define RAGGED_DESCRIPTOR                                                                                    \
    .name = "ragged-sort", .summary = "Mixture-of-experts dispatch and combine, beside an all-gather.",      \
    .usage = "[--shape LABEL] [--budget A,B | --half] [options]", .notes = ragged_notes,                     \
    .options = ragged_option_specs, .option_count = RAGGED_OPTION_COUNT, .generate = ragged_generate,        \
    .derive = ragged_derive, .launch = ragged_launch, .verify = ragged_verify, .compare = ragged_compare

#endif
