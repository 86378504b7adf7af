/* What every transfer through libcurl has in common: whom it trusts, its proxy, and its faults. */
#ifndef KERNLAP_NET_TRANSFER_H
#define KERNLAP_NET_TRANSFER_H

#include <curl/curl.h>

#include "base/text.h"

/* It follows no redirect. `problem` must outlive it. */
CURL *transfer_new(struct arena *arena, const char *url, char problem[CURL_ERROR_SIZE]);

/* Whether trying again can help. */
bool transfer_fault_may_pass(CURLcode code, const char *problem);

/* For a person, and without a proxy's login. */
const char *transfer_fault_text(struct arena *arena, CURLcode code, const char *problem);

#endif
