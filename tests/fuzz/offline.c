#include "offline.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#undef curl_easy_setopt
#undef curl_easy_getinfo

#define RETRY_AFTER "retry-after:"

static struct {
    struct trial *trial;
    const char *origin;
    double slept;
} script;

static struct transfer {
    const char *url;
    curl_write_callback on_header, on_body;
    void *header_context, *body_context;
    long status;
    curl_off_t retry_after;
} transfer;

void offline_answer_from(struct trial *trial, const char *origin) {
    script.trial = trial;
    script.origin = origin;
    script.slept = 0;
}

double offline_seconds_slept(void) {
    return script.slept;
}

void __wrap_clock_sleep(double seconds);
void __wrap_clock_sleep(double seconds) {
    REQUIRE(isfinite(seconds) && seconds >= 0);
    script.slept += seconds;
}

int64_t __wrap_date_now(void);
int64_t __wrap_date_now(void) {
    return INT64_C(1800000000123);
}

uint64_t __wrap_hash_unique(void);
uint64_t __wrap_hash_unique(void) {
    return 1;
}

CURLcode curl_easy_perform(CURL *curl) {
    (void)curl;
    REQUIRE_THAT(text_starts_with(transfer.url, script.origin) &&
                     strchr("/?#", transfer.url[strlen(script.origin)]),
                 transfer.url);
    struct text reply = trial_part(script.trial);
    char *at = reply.bytes;
    transfer.status = strtol(at, NULL, 10);
    if (transfer.status < 100 || transfer.status > 999) {
        transfer.status = 0;
        return CURLE_GOT_NOTHING;
    }
    for (char *end; *at != '\n' && (end = strchr(at, '\n')); at = end + 1) {
        if (strncasecmp(at, RETRY_AFTER, strlen(RETRY_AFTER)) == 0)
            transfer.retry_after = strtoll(at + strlen(RETRY_AFTER), NULL, 10);
        transfer.on_header(at, 1, (size_t)(end + 1 - at), transfer.header_context);
    }
    at += *at == '\n';
    transfer.on_body(at, 1, reply.length - (size_t)(at - reply.bytes), transfer.body_context);
    return CURLE_OK;
}

CURLcode curl_easy_setopt(CURL *curl, CURLoption option, ...) {
    (void)curl;
    va_list value;
    va_start(value, option);
    if (option == CURLOPT_URL)
        transfer.url = va_arg(value, const char *);
    else if (option == CURLOPT_HEADERFUNCTION)
        transfer.on_header = va_arg(value, curl_write_callback);
    else if (option == CURLOPT_WRITEFUNCTION)
        transfer.on_body = va_arg(value, curl_write_callback);
    else if (option == CURLOPT_HEADERDATA)
        transfer.header_context = va_arg(value, void *);
    else if (option == CURLOPT_WRITEDATA)
        transfer.body_context = va_arg(value, void *);
    va_end(value);
    return CURLE_OK;
}

CURLcode curl_easy_getinfo(CURL *curl, CURLINFO info, ...) {
    (void)curl;
    va_list place;
    va_start(place, info);
    if (info == CURLINFO_RESPONSE_CODE)
        *va_arg(place, long *) = transfer.status;
    if (info == CURLINFO_RETRY_AFTER)
        *va_arg(place, curl_off_t *) = transfer.retry_after;
    va_end(place);
    return CURLE_OK;
}

CURL *curl_easy_init(void) {
    transfer = (struct transfer){0};
    return &transfer;
}

void curl_easy_cleanup(CURL *curl) {
    (void)curl;
}

const char *curl_easy_strerror(CURLcode code) {
    (void)code;
    return "no reply";
}

struct curl_slist *curl_slist_append(struct curl_slist *list, const char *data) {
    REQUIRE_THAT(!strpbrk(data, "\r\n"), data);
    return list;
}

void curl_slist_free_all(struct curl_slist *list) {
    (void)list;
}

CURLcode curl_global_init(long flags) {
    (void)flags;
    return CURLE_OK;
}

void curl_global_cleanup(void) {
}
