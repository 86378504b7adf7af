/* The ledger's place in a store. Private to this folder. */
#ifndef KERNLAP_STORE_LEDGER_REF_H
#define KERNLAP_STORE_LEDGER_REF_H

#include "store/session.h"

/* Reads it as it was when the months were last listed. `commit` is zero if the store has none yet. */
int ledger_ref_read(struct arena *arena, struct session *store, struct ledger *ledger, git_oid *commit,
                    struct error *err);

#endif
