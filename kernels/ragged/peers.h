/* The all-gather among the ranks of a team, which takes the place of the copy. Every rank sorts the same
 * tokens, and gives the others a part of its own. */
#ifndef KERNLAP_RAGGED_PEERS_H
#define KERNLAP_RAGGED_PEERS_H

#include "collectives/team.h"
#include "ragged/budget.h"
#include "ragged/problem.h"

/* Budgets are shares of a device, and a row is reported once, so the ranks' devices must be of one size. */
int peers_require_same_units(const struct team *team, int units, struct error *err);

/* Declares one rank's part and the whole, which is `bytes` rounded up to equal parts. */
struct tensor_pair peers_declare(const struct team *team, struct job *job, const char *name, size_t bytes);

void peers_fill(const struct team *team, const struct tensor_pair *gathered);

/* It runs beside what is queued next, until peers_join. */
int peers_start(const struct team *team, const struct tensor_pair *gathered, const struct grant *grant,
                struct error *err);
int peers_join(const struct team *team, struct error *err);

/* Every rank's part must be in its place, to the bit. */
void peers_verify(const struct tensor_pair *gathered, struct verdict *verdict);

#endif
