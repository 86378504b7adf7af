#include "net/transfer.h"

#include <stdlib.h>

#include "net/url.h"

CURL *transfer_new(struct arena *arena, const char *url, char problem[CURL_ERROR_SIZE]) {
    CURL *curl = curl_easy_init();
    if (!curl)
        abort(); /* only for lack of memory */
    *problem = '\0';
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, problem);
    /* A token may go unencrypted to this machine, but not by way of a proxy. */
    if (text_starts_with(url_origin(arena, url), "http:") && url_is_loopback(arena, url))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (network_ca_file())
        curl_easy_setopt(curl, CURLOPT_CAINFO, network_ca_file());
    return curl;
}

static bool is_about_trust(CURLcode code) {
    return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
}

bool transfer_fault_may_pass(CURLcode code, const char *problem) {
    /* A malformed proxy has the same code as one whose name cannot be looked up just now. */
    bool is_malformed = code == CURLE_URL_MALFORMAT || text_starts_with(problem, "Unsupported proxy");
    return !is_malformed && !is_about_trust(code);
}

/* A release looks for certificates where Debian keeps them, and other systems keep them elsewhere. */
const char *transfer_fault_text(struct arena *arena, CURLcode code, const char *problem) {
    const char *cause = *problem ? network_hide_proxy_login(arena, problem) : curl_easy_strerror(code);
    if (!is_about_trust(code))
        return cause;
    return arena_printf(arena, "%s; $SSL_CERT_FILE names the file of certificate authorities to trust",
                        cause);
}
