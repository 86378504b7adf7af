#include "net/endpoint.h"

#include <string.h>

#include "base/hash.h"
#include "model/rows_file.h"
#include "net/http.h"
#include "net/url.h"

int endpoint_prepare(struct arena *arena, struct endpoint *endpoint, const char *url, struct error *err) {
    endpoint->url = url;
    if (!url_is_http(url))
        return fail_input(err, "the URL must start with https:// or http://");
    return url_take_token(arena, &endpoint->token, url, "KERNLAP_POST_TOKEN", err);
}

int endpoint_send(const struct endpoint *endpoint, const struct record *record, struct error *err) {
    struct arena scratch = {0};
    const char *body = rows_file_of_record(&scratch, record);
    const char *headers[] = {
        "Content-Type: application/x-ndjson",
        arena_printf(&scratch, "Idempotency-Key: %s-%s", text_slug(&scratch, record->run.id, 60),
                     hash_text(&scratch, hash_add(HASH_START, body))),
    };
    struct http_request request = {.method = "POST",
                                   .url = endpoint->url,
                                   .token = endpoint->token,
                                   .headers = {headers, COUNT_OF(headers), 0},
                                   .body = body,
                                   .length = strlen(body),
                                   .path_is_secret = true};
    int result = http_send(&scratch, &request, &(struct http_reply){0}, err);
    arena_free(&scratch);
    return result;
}
