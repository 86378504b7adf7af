/* The rows that each budget has. rows.c also launches, verifies and compares them. */
#ifndef KERNLAP_RAGGED_ROWS_H
#define KERNLAP_RAGGED_ROWS_H

#include "ragged/ragged.h"

/* The tensors must be declared, and the budget granted. */
void ragged_add_rows(struct ragged *ragged, const struct budget *budget, struct job *job);

#endif
