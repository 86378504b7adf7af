/* A client for GitHub's REST API, or one like it, within one repository. */
#ifndef KERNLAP_NOTIFY_GITHUB_H
#define KERNLAP_NOTIFY_GITHUB_H

#include "model/codec.h"
#include "net/http.h"

/* In bytes. GitHub counts characters, so this is on the safe side. */
enum { GITHUB_LARGEST_BODY = 65536 };

struct github_address {
    const char *api;        /* "https://api.github.com" */
    const char *repository; /* "OWNER/NAME" */
    const char *token_variable;
    const char *home; /* the repository's page */
};

struct github_user {
    const char *login, *type;
};

extern const struct schema github_user_schema;

struct github {
    struct arena *arena;
    const char *api, *token;
    const char *base;        /* the repository's place in the API */
    struct github_user me;   /* it has no login if the token cannot ask who it is */
    struct http_reply reply; /* the last */
    double next_write;       /* by clock_seconds */
};

/* Takes the token from the environment, and asks whose it is. */
int github_connect(struct arena *arena, struct github *github, const struct github_address *address,
                   struct error *err);

/* In all of these, `path` is below the repository, such as "/issues/7". */
int github_get(struct github *github, const char *path, const struct schema *schema, void *record,
               struct error *err);

/* Sends `record`, a second or more after the last write. github_decode reads the answer. */
int github_write(struct github *github, const char *method, const char *path, const struct schema *schema,
                 const void *record, struct error *err);
int github_decode(const struct github *github, const struct schema *schema, void *record, struct error *err);

/* Returns true for the item that is sought. */
typedef bool github_test(const struct github *github, const void *item, const void *context);

/* Goes through a list, page by page. Copies the first item that passes to `found`, and leaves that alone if
 * none does. With no `test`, any item passes. */
int github_find(struct github *github, const char *path, const struct schema *schema, github_test *test,
                const void *context, void *found, struct error *err);

/* Whether this token wrote the text, and began it with the marker. Anyone can paste a marker. */
bool github_is_ours(const struct github *github, const struct github_user *author, const char *body,
                    const char *marker);

#endif
