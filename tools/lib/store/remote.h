/* A store behind a URL. Its months are fetched into a private bare repository, which lasts as long as the
 * tool: a workspace may be shallow, and libgit2 damages those. Private to this folder. */
#ifndef KERNLAP_STORE_REMOTE_H
#define KERNLAP_STORE_REMOTE_H

#include "store/repository.h"

/* The months to fetch: libgit2 1.5 can only take a ref's whole history, so no more than are needed. */
struct month_range {
    const char *pattern;           /* that a month's ref matches; NULL for no month */
    const char *earliest, *before; /* refs; NULL for no bound */
    size_t most_recent;            /* 0 for all */
    const char *ledger;            /* its ref, if that is wanted too */
};

/* Makes the private repository. Contacts nothing. */
int remote_open(struct arena *arena, struct repository *repository, const char *url, enum store_use use,
                struct error *err);
void remote_close(struct repository *repository);

int remote_fetch(struct repository *repository, const struct month_range *range, struct error *err);

/* As local_swap_ref. It returns 1 only if the server said that it moved the ref. Unless `replaces`
 * is set, the commit must descend from the one that is expected. */
int remote_swap_ref(struct repository *repository, const char *ref, const git_oid *expected,
                    const git_oid *commit, bool replaces, struct error *err);

#endif
