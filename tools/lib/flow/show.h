/* A store's history, for a terminal. */
#ifndef KERNLAP_FLOW_SHOW_H
#define KERNLAP_FLOW_SHOW_H

#include "judge/match.h"
#include "store/store.h"

struct show_request {
    struct store_address store;
    const char *row; /* NULL lists every series */
    const char *suite, *platform;
    struct strings params; /* each NAME=VALUE */
    struct policy policy;
};

int show_history(struct arena *arena, const char **text, const struct show_request *request,
                 struct error *err);

#endif
