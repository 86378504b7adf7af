/* How long each shard took, run by run, and the planner's forecast for it and for its units. */
#ifndef KERNLAP_SITE_CAPACITY_H
#define KERNLAP_SITE_CAPACITY_H

#include "model/ledger.h"
#include "plan/durations.h"
#include "site/folder.h"

/* Start with `{.by_name.arena = arena, .durations.by_id.arena = arena}`. */
struct capacity {
    LIST_OF(struct shard_log *);
    struct map by_name;
    struct durations durations;
};

/* Runs come newest first. */
void capacity_add(struct capacity *capacity, const struct record *record, size_t run_number);

/* The `latest` runs, newest first, say which units each shard has now. */
void capacity_write(struct site_folder *site, const struct capacity *capacity, const struct records *latest,
                    const struct ledger *ledger);

#endif
