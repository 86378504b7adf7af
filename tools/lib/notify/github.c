#include "notify/github.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "net/url.h"

enum { MOST_PAGES = 300 };
#define PAUSE_BETWEEN_WRITES 1.0 /* as GitHub asks */

#define RECORD github_user
static const struct field user_fields[] = {FIELD("login", TEXT, OPTIONAL, login),
                                           FIELD("type", TEXT, OPTIONAL, type)};
const struct schema github_user_schema = SCHEMA(user_fields);
#undef RECORD

static int call(struct github *github, const char *method, const char *url, const char *body,
                struct error *err) {
    const char *headers[] = {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28",
                             "Content-Type: application/json"};
    struct http_request request = {.method = method,
                                   .url = url,
                                   .token = github->token,
                                   .headers = {headers, COUNT_OF(headers), 0},
                                   .body = body,
                                   .length = body ? strlen(body) : 0,
                                   .unsafe_to_repeat = text_equal(method, "POST")};
    return http_send(github->arena, &request, &github->reply, err);
}

/* The code unit of an escape such as \u00e9, or -1 if there is none here. */
static long escaped_unit(const char *at) {
    char digits[5] = "";
    if (!text_starts_with(at, "\\u") || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return -1;
    return strtol(memcpy(digits, at + 2, 4), NULL, 16);
}

/* jansson refuses a whole document for one NUL, half a surrogate pair or a byte that is not UTF-8. Anyone can
 * write a comment, so each of those becomes U+FFFD. */
static const char *readable_json(struct arena *arena, const char *json) {
    const size_t escape_length = strlen("\\u0000");
    char *readable = arena_copy(arena, text_valid_utf8(arena, json));
    for (char *at = readable; (at = strchr(at, '\\')) && at[1];) {
        long unit = escaped_unit(at);
        bool is_first_half = unit >= 0xd800 && unit <= 0xdbff;
        long next = is_first_half ? escaped_unit(at + escape_length) : -1;
        if (next >= 0xdc00 && next <= 0xdfff)
            at += escape_length;
        else if (unit == 0 || (unit >= 0xd800 && unit <= 0xdfff))
            memcpy(at + 2, (const char[]){'f', 'f', 'f', 'd'}, 4);
        at += 2;
    }
    return readable;
}

static int decode(const struct github *github, const struct schema *schema, void *record, const char *json,
                  struct error *err) {
    json = readable_json(github->arena, json);
    if (codec_read(github->arena, NULL, schema, record, json, strlen(json), err) == 0)
        return 0;
    return fail_system(err, "%s gave a reply that cannot be read: %s", url_origin(github->arena, github->api),
                       text_hide(github->arena, err->message, github->token));
}

int github_decode(const struct github *github, const struct schema *schema, void *record, struct error *err) {
    return decode(github, schema, record, github->reply.body, err);
}

int github_connect(struct arena *arena, struct github *github, const struct github_address *address,
                   struct error *err) {
    *github = (struct github){.arena = arena, .api = address->api};
    github->base = arena_printf(arena, "%s/repos/%s", address->api, address->repository);
    if (url_take_token(arena, &github->token, address->api, address->token_variable, err))
        return -1;
    if (!github->token)
        return fail_input(err, "set $%s to a token that may write there", address->token_variable);
    if (call(github, "GET", arena_printf(arena, "%s/user", address->api), NULL, err) == 0)
        return github_decode(github, &github_user_schema, &github->me, err);
    return github->reply.refused && github->reply.status != 401 ? 0 : -1;
}

static const char *url_of(const struct github *github, const char *path) {
    return arena_printf(github->arena, "%s%s", github->base, path);
}

int github_get(struct github *github, const char *path, const struct schema *schema, void *record,
               struct error *err) {
    if (call(github, "GET", url_of(github, path), NULL, err))
        return -1;
    return github_decode(github, schema, record, err);
}

int github_write(struct github *github, const char *method, const char *path, const struct schema *schema,
                 const void *record, struct error *err) {
    struct text json = {.arena = github->arena};
    codec_write(&json, NULL, schema, record, ONE_LINE);
    const double pause = github->next_write - clock_seconds();
    if (pause > 0)
        clock_sleep(pause);
    int result = call(github, method, url_of(github, path), json.bytes, err);
    github->next_write = clock_seconds() + PAUSE_BETWEEN_WRITES;
    return result;
}

/* The token goes only to the API's own server, wherever a header points. */
static const char *next_page(const struct github *github, const char *first_page) {
    struct arena *arena = github->arena;
    const char *link = github->reply.link, *relation = link ? strstr(link, "rel=\"next\"") : NULL;
    const char *start = relation ? memrchr(link, '<', (size_t)(relation - link)) : NULL;
    if (!start)
        return NULL;
    struct url next;
    const char *text = arena_copy_bytes(arena, start + 1, strcspn(start + 1, ">"));
    const char *origin = url_origin(arena, github->api), *query = strchr(text, '?');
    if (url_parse(arena, &next, text, &(struct error){0}) == 0 && text_equal(next.origin, origin))
        return arena_printf(arena, "%s%s%s", origin, next.path, query ? query : "");
    return query ? arena_printf(arena, "%.*s%s", (int)strcspn(first_page, "?"), first_page, query) : NULL;
}

struct page {
    LIST_OF(char); /* `count` records, of the size that their schema gives */
};

static int get_page(struct github *github, const char *url, const struct schema *item_schema,
                    struct page *page, struct error *err) {
#define RECORD page
    const struct field fields[] = {FIELD_OF("items", LIST, REQUIRED, items, item_schema)};
    const struct schema schema = SCHEMA(fields);
#undef RECORD
    if (call(github, "GET", url, NULL, err))
        return -1;
    return decode(github, &schema, page, arena_printf(github->arena, "{\"items\":%s}", github->reply.body),
                  err);
}

int github_find(struct github *github, const char *path, const struct schema *schema, github_test *test,
                const void *context, void *found, struct error *err) {
    const char *first_page = url_of(github, path), *url = first_page;
    for (int pages = 0; url; pages++, url = next_page(github, first_page)) {
        struct page page = {0};
        if (pages == MOST_PAGES)
            return fail_system(err, "%s has more than %d pages", path, MOST_PAGES);
        if (get_page(github, url, schema, &page, err))
            return -1;
        for (size_t i = 0; i < page.count; i++) {
            const void *item = page.items + i * schema->size;
            if (!test || test(github, item, context)) {
                memcpy(found, item, schema->size);
                return 0;
            }
        }
    }
    return 0;
}

/* A workflow's token cannot ask who it is, but then it is an app's, and so a bot. */
bool github_is_ours(const struct github *github, const struct github_user *author, const char *body,
                    const char *marker) {
    bool is_bot = text_equal(author->type, "Bot") || text_equal(author->login, "github-actions[bot]") ||
                  text_equal(author->login, "gitea-actions");
    return body && text_starts_with(body, marker) &&
           (github->me.login ? text_equal(author->login, github->me.login) : is_bot);
}
