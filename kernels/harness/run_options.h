/* The options that every benchmark program takes, and how a program joins them to its own. */
#ifndef KERNLAP_HARNESS_RUN_OPTIONS_H
#define KERNLAP_HARNESS_RUN_OPTIONS_H

#include "harness/sampler.h"

struct run_options {
    double max_time;
    struct number precision;
    int seed;
    bool check;
};

extern const struct run_options run_options_default;

struct sampling_rule run_options_rule(const struct run_options *options);

struct option_list {
    LIST_OF(struct option_spec);
};

/* The parser fills one block. `offset` is where in it the struct lies that these options fill. */
void option_list_add(struct arena *arena, struct option_list *list, const struct option_spec *options,
                     size_t count, size_t offset);
void option_list_add_run_options(struct arena *arena, struct option_list *list, size_t offset);

#endif
