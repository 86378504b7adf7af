/* A job's private folder, where commands write what is not masked yet. Only masked copies reach the results
 * folder, so that it can be published at any moment, whatever has been killed. */
#ifndef KERNLAP_RUN_SPOOL_H
#define KERNLAP_RUN_SPOOL_H

#include <sys/types.h>

#include "base/draft.h"

struct spool {
    struct draft draft;
    pid_t owner;
    const char *folder; /* absolute, and never the same for two jobs */
};

/* Makes it in $KERNLAP_SPOOL or $TMPDIR, and clears away those of killed jobs. `results` must exist. */
int spool_open(struct arena *arena, struct spool *spool, const char *results, struct error *err);

/* run-shard and its keepers all hold the spool, and the last of them to leave removes it. */
void spool_leave(const struct spool *spool);

#endif
