#include "notify/comment.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "model/codec.h"
#include "net/http.h"
#include "net/url.h"

enum { LARGEST_COMMENT = 65536, MOST_PAGES = 300, MOST_CREATIONS = 3 };
#define PAUSE_BETWEEN_WRITES 1.0 /* as GitHub asks */

struct user {
    const char *login, *type;
};

struct comment {
    const char *id, *body;
    struct user user;
};

struct page {
    LIST_OF(struct comment);
};

#define RECORD user
static const struct field user_fields[] = {FIELD("login", TEXT, OPTIONAL, login),
                                           FIELD("type", TEXT, OPTIONAL, type)};
static const struct schema user_schema = SCHEMA(user_fields);
#undef RECORD

#define RECORD comment
static const struct field comment_fields[] = {
    FIELD("id", LABEL, OPTIONAL, id),
    FIELD("body", TEXT, OPTIONAL, body),
    FIELD_OF("user", OBJECT, OPTIONAL, user, &user_schema),
};
static const struct schema comment_schema = SCHEMA(comment_fields);
#undef RECORD

#define RECORD page
static const struct field page_fields[] = {FIELD_OF("comments", LIST, REQUIRED, items, &comment_schema)};
static const struct schema page_schema = SCHEMA(page_fields);

struct client {
    struct arena *arena;
    const char *api, *token, *issues, *comments, *marker;
    struct user me;
    struct http_reply reply; /* the last */
};

static int call(struct client *client, const char *method, const char *url, const char *body,
                struct error *err) {
    const char *headers[] = {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28",
                             "Content-Type: application/json"};
    struct http_request request = {.method = method,
                                   .url = url,
                                   .token = client->token,
                                   .headers = {headers, COUNT_OF(headers), 0},
                                   .body = body,
                                   .length = body ? strlen(body) : 0,
                                   .unsafe_to_repeat = text_equal(method, "POST")};
    return http_send(client->arena, &request, &client->reply, err);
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

static int decode(const struct client *client, const struct schema *schema, void *record, const char *json,
                  struct error *err) {
    json = readable_json(client->arena, json);
    if (codec_read(client->arena, NULL, schema, record, json, strlen(json), err) == 0)
        return 0;
    err->status = EXIT_INFRASTRUCTURE;
    return fail_within(err, "%s gave a reply that cannot be read", url_origin(client->arena, client->api));
}

/* Anyone can paste the marker. A workflow's token cannot ask who it is, but then it is an app's, and so a
 * bot. */
static bool is_ours(const struct client *client, const struct comment *comment) {
    const struct user *author = &comment->user;
    bool is_bot = text_equal(author->type, "Bot") || text_equal(author->login, "github-actions[bot]") ||
                  text_equal(author->login, "gitea-actions");
    return comment->body && text_starts_with(comment->body, client->marker) &&
           (client->me.login ? text_equal(author->login, client->me.login) : is_bot);
}

static int learn_who_we_are(struct client *client, struct error *err) {
    if (call(client, "GET", arena_printf(client->arena, "%s/user", client->api), NULL, err) == 0)
        return decode(client, &user_schema, &client->me, client->reply.body, err);
    return client->reply.refused && client->reply.status != 401 ? 0 : -1;
}

/* The token goes only to the API's own server, wherever a header points. */
static const char *next_page(const struct client *client) {
    const char *link = client->reply.link, *relation = link ? strstr(link, "rel=\"next\"") : NULL;
    const char *start = relation ? memrchr(link, '<', (size_t)(relation - link)) : NULL;
    if (!start)
        return NULL;
    struct url next;
    const char *text = arena_copy_bytes(client->arena, start + 1, strcspn(start + 1, ">"));
    const char *origin = url_origin(client->arena, client->api), *query = strchr(text, '?');
    if (url_parse(client->arena, &next, text, &(struct error){0}) == 0 && text_equal(next.origin, origin))
        return arena_printf(client->arena, "%s%s%s", origin, next.path, query ? query : "");
    return query ? arena_printf(client->arena, "%s%s", client->comments, query) : NULL;
}

static int find_ours(struct client *client, struct comment *found, struct error *err) {
    const char *url = arena_printf(client->arena, "%s?per_page=100", client->comments);
    for (int pages = 0; url; pages++, url = next_page(client)) {
        struct page page = {0};
        if (pages == MOST_PAGES)
            return fail_system(err, "the pull request has more than %d pages of comments", MOST_PAGES);
        if (call(client, "GET", url, NULL, err) ||
            decode(client, &page_schema, &page,
                   arena_printf(client->arena, "{\"comments\":%s}", client->reply.body), err))
            return -1;
        EACH (comment, &page)
            if (is_ours(client, comment) && comment->id && !comment->id[strspn(comment->id, "0123456789")]) {
                *found = *comment;
                return 0;
            }
    }
    return 0;
}

static const char *body_of(struct arena *arena, const char *marker, const char *markdown,
                           const char *run_url) {
    markdown = text_valid_utf8(arena, markdown);
    const char *whole =
        run_url ? arena_printf(arena, "[the run's summary](%s)", run_url) : "the run's summary";
    const char *note = arena_printf(arena, "\nThe rest does not fit in a comment: see %s.\n", whole);
    size_t length = strlen(markdown);
    if (strlen(marker) + length <= LARGEST_COMMENT)
        return arena_printf(arena, "%s%s", marker, markdown);
    const char *kept = text_shorten(
        arena, markdown, LARGEST_COMMENT - strlen(marker) - strlen(note) - sizeof "...\n\n</details>\n");
    const char *last_line = strrchr(kept, '\n');
    kept = last_line ? arena_copy_bytes(arena, kept, (size_t)(last_line - kept)) : kept;
    bool folded = strstr(kept, "\n<details>") && !strstr(kept, "\n</details>");
    return arena_printf(arena, "%s%s\n%s%s", marker, kept, folded ? "\n</details>\n" : "", note);
}

/* A creation whose answer is lost may have got in, so the comments are listed again before each try. */
static int write_comment(struct client *client, const char *body, enum comment_outcome *outcome,
                         struct error *err) {
    struct text json = {.arena = client->arena};
    codec_write(&json, NULL, &comment_schema, &(struct comment){.body = body}, ONE_LINE);
    for (int tries = 1;; tries++) {
        struct comment ours = {0};
        if (find_ours(client, &ours, err))
            return -1;
        *outcome = !ours.id                      ? COMMENT_CREATED
                   : text_equal(ours.body, body) ? COMMENT_UNCHANGED
                                                 : COMMENT_UPDATED;
        if (*outcome == COMMENT_UNCHANGED)
            return 0;
        const char *url = ours.id ? arena_printf(client->arena, "%s/comments/%s", client->issues, ours.id)
                                  : client->comments;
        if (call(client, ours.id ? "PATCH" : "POST", url, json.bytes, err) == 0)
            return 0;
        bool deleted_meanwhile = ours.id && client->reply.status == 404;
        if (tries == MOST_CREATIONS || !(client->reply.unclear || deleted_meanwhile))
            return -1;
        clock_sleep(PAUSE_BETWEEN_WRITES * tries);
    }
}

int comment_publish(struct arena *arena, const struct comment_target *target, const char *markdown,
                    enum comment_outcome *outcome, struct error *err) {
    struct client client = {.arena = arena, .api = target->api};
    client.issues = arena_printf(arena, "%s/repos/%s/issues", target->api, target->repository);
    client.comments = arena_printf(arena, "%s/%d/comments", client.issues, target->pull_request);
    client.marker = arena_printf(arena, "<!-- kernlap report %s -->\n",
                                 hash_text(arena, hash_add(HASH_START, target->key)));
    if (url_take_token(arena, &client.token, target->api, target->token_variable, err))
        return -1;
    if (!client.token)
        return fail_input(err, "set $%s to a token that may comment", target->token_variable);
    if (learn_who_we_are(&client, err) == 0 &&
        write_comment(&client, body_of(arena, client.marker, markdown, target->run_url), outcome, err) == 0)
        return 0;
    *outcome = COMMENT_FORBIDDEN;
    return client.reply.refused && client.reply.status == 403 ? 0 : -1;
}
