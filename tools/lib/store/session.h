/* An open store, at a path or behind a URL alike. Private to this folder. */
#ifndef KERNLAP_STORE_SESSION_H
#define KERNLAP_STORE_SESSION_H

#include "store/layout.h"
#include "store/remote.h"

struct session {
    struct arena arena;
    struct repository repository;
    const char *prefix; /* of its refs */
};

/* session_close must follow, even if this fails. */
int session_open(struct session *store, const struct store_address *address, enum store_use use,
                 struct error *err);
void session_close(struct session *store);

/* Fetches those refs, or at a path checks that none is damaged. */
int session_refresh(struct arena *arena, struct session *store, struct month_range range, struct error *err);

/* Oldest first. Of a path, every month is listed, whatever the range. */
int session_list_months(struct arena *arena, struct session *store, struct month_range range,
                        struct months *months, struct error *err);

/* Points the month at `commit`, or removes it if that is zero, provided that it is still as it was listed.
 * Returns 1 if it did, 0 if the months must be listed again, or -1. */
int session_swap_month(struct session *store, const struct month *month, const git_oid *commit,
                       struct error *err);

/* The same for any ref, and a commit that need not descend from the one that it replaces. */
int session_replace_ref(struct session *store, const char *ref, const git_oid *expected,
                        const git_oid *commit, struct error *err);

/* Returns 1 when it is done, 0 if another writer came first, or -1. */
typedef int session_try(struct session *store, void *context, struct error *err);
int session_retry(struct session *store, session_try *attempt, void *context, struct error *err);

#endif
