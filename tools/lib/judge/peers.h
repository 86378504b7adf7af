/* What is typical of one series across the nodes of a fleet. */
#ifndef KERNLAP_JUDGE_PEERS_H
#define KERNLAP_JUDGE_PEERS_H

#include "model/record.h"

/* One series on every node that measured it. Only those on the commonest device are peers. */
struct peers {
    LIST_OF(const struct row *);
    struct row typical; /* with no node */
    double *sorted;
    size_t sorted_count;
    double deviation;
    const struct unit_key *unit; /* of one of them; NULL if they were imported */
    bool leads;
    /* Where the nodes fall into two groups: the better one's median, and the gap between them as a fraction.
     */
    struct number fast_median;
    double split_size, split_at;
};

/* Fills in the rest, once the list is whole. */
void summarise_peers(struct arena *arena, const struct record *run, struct peers *peers);

bool is_peer(struct arena *arena, const struct peers *peers, const struct row *line);
double in_typical_unit(const struct peers *peers, const struct row *line);

bool is_in_slow_group(const struct peers *peers, const struct row *line);

/* Without the node's own value, or of two nodes the slow one would be only half as far from the median. */
struct number median_of_others(const struct peers *peers, double own);

#endif
