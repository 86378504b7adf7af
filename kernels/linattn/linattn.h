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

#define LINATTN_DEFAULT_LABEL "B2_T512_H4_D64"

/* A back end's table of options starts with these. */
#define LINATTN_OPTION(name, value, kind, field, help)                                                       \
    { name, value, kind, offsetof(struct linattn, field), help }
#define LINATTN_OPTIONS                                                                                      \
    LINATTN_OPTION("variant", "A,B", OPTION_NAMES, variant_names, "default: all that take the shape"),       \
        LINATTN_OPTION("shape", "LABEL", OPTION_TEXT, label, "default " LINATTN_DEFAULT_LABEL)

extern const char linattn_usage[], linattn_notes[];

int linattn_select(void *state, struct arena *arena, const char *load, size_t *case_count, struct error *err);
int linattn_plan(struct linattn *linattn, size_t case_index, struct job *job, struct error *err);
void linattn_generate(void *state, uint64_t seed);
void linattn_verify(void *state, const struct row *row, struct verdict *verdict);

#define LINATTN_DESCRIPTOR(table)                                                                            \
    .name = "linattn", .summary = "Nine variants of linear attention, forward and backward.",                \
    .usage = linattn_usage, .notes = linattn_notes, .options = (table), .option_count = COUNT_OF(table),     \
    .select = linattn_select, .generate = linattn_generate, .verify = linattn_verify

#endif
