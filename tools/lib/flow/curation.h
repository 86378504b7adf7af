/* What people decide about a store's runs. It is all kept in the ledger, so nothing is deleted. */
#ifndef KERNLAP_FLOW_CURATION_H
#define KERNLAP_FLOW_CURATION_H

#include "store/store.h"

struct discard_request {
    struct store_address store;
    const char *run;
    const char *commit; /* its start; needed only where runs of several commits have that id */
    const char *reason;
    bool undo;
};

struct retire_request {
    struct store_address store;
    const char *suite, *platform; /* one may be NULL */
    bool undo;
};

/* Each says what it has done. */
int curation_discard(struct arena *arena, const struct discard_request *request, struct error *err);
int curation_retire(struct arena *arena, const struct retire_request *request, struct error *err);

#endif
