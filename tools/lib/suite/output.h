/* The keys `format`, `format-options` and `results`: how a unit reports, if not in result lines. */
#ifndef KERNLAP_SUITE_OUTPUT_H
#define KERNLAP_SUITE_OUTPUT_H

#include "model/plan.h"
#include "yaml/tree.h"

int output_check_format(struct arena *arena, const struct node *format, struct error *err);
int output_check_options(struct arena *arena, const struct node *options, struct error *err);

/* For a map that has been checked, or NULL. */
struct named_lists output_options(struct arena *arena, const struct node *options);

/* Checks the options of a unit against each other and its format, such as a mapping's fields against its
 * groups. */
int output_check(const struct unit_output *output, struct error *err);

/* The variables as they must go into a pattern to stay text. */
struct pairs output_pattern_variables(struct arena *arena, const struct pairs *variables);

enum row_matching output_matching(const struct unit_output *output, bool rows_are_declared);

#endif
