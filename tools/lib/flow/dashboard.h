/* From a store to its site. */
#ifndef KERNLAP_FLOW_DASHBOARD_H
#define KERNLAP_FLOW_DASHBOARD_H

#include "site/views.h"

/* The members are build-dashboard's options. */
struct dashboard_request {
    struct store_address store;
    struct site_settings site;
    const char *out, *waivers;
    bool allow_empty;
};

int dashboard_build(struct arena *arena, const struct dashboard_request *request, struct error *err);

#endif
