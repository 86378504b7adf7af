/* The part of the linattn benchmark that is the same on every device. A back end's state starts with a
 * struct linattn, and its descriptor adds a plan, which calls linattn_plan, and a launch. */
#ifndef KERNLAP_LINATTN_LINATTN_H
#define KERNLAP_LINATTN_LINATTN_H

#include "linattn/problem.h"

struct linattn {
    struct strings variant_names; /* --variant */
    const char *label;            /* --shape */

    const struct variant *cases[VARIANT_COUNT];
    struct shape shape;
    struct problem problem; /* of the case that was planned last */
};

enum { LINATTN_OPTION_COUNT = 2 };
extern const struct option_spec linattn_options[LINATTN_OPTION_COUNT];
extern const char linattn_usage[], linattn_notes[];

int linattn_select(void *state, struct arena *arena, const char *load, size_t *case_count, struct error *err);
int linattn_plan(struct linattn *linattn, size_t case_index, struct job *job, struct error *err);
void linattn_generate(void *state, uint64_t seed);
void linattn_verify(void *state, const struct row *row, struct verdict *verdict);

#define LINATTN_DESCRIPTOR                                                                                   \
    .name = "linattn", .summary = "Nine variants of linear attention, forward and backward.",                \
    .usage = linattn_usage, .notes = linattn_notes, .options = linattn_options,                              \
    .option_count = LINATTN_OPTION_COUNT, .select = linattn_select, .generate = linattn_generate,            \
    .verify = linattn_verify

#endif
