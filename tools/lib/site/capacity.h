/* How long each shard took, run by run, against its limit. */
#ifndef KERNLAP_SITE_CAPACITY_H
#define KERNLAP_SITE_CAPACITY_H

#include "base/map.h"
#include "model/record.h"
#include "site/folder.h"

/* A zeroed one is empty. */
struct capacity {
    LIST_OF(struct shard_log *);
    struct map by_name;
};

void capacity_add(struct arena *arena, struct capacity *capacity, const struct record *record,
                  size_t run_number);
void capacity_write(struct site_folder *site, const struct capacity *capacity);

#endif
