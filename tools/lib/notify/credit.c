#include "notify/credit.h"

#include <string.h>

struct parent {
    const char *sha;
};

struct commit {
    const char *sha;
    struct github_user author;
    struct {
        LIST_OF(struct parent);
    } parents;
};

struct pull {
    int number;
    const char *merged_at;
    struct github_user user;
};

#define RECORD parent
static const struct field parent_fields[] = {FIELD("sha", TEXT, OPTIONAL, sha)};
static const struct schema parent_schema = SCHEMA(parent_fields);
#undef RECORD

#define RECORD commit
static const struct field commit_fields[] = {
    FIELD("sha", TEXT, OPTIONAL, sha),
    FIELD_OF("author", OBJECT, OPTIONAL, author, &github_user_schema),
    FIELD_OF("parents", LIST, OPTIONAL, parents, &parent_schema),
};
static const struct schema commit_schema = SCHEMA(commit_fields);
#undef RECORD

#define RECORD pull
static const struct field pull_fields[] = {
    FIELD("number", COUNT, OPTIONAL, number),
    FIELD("merged_at", TEXT, OPTIONAL, merged_at),
    FIELD_OF("user", OBJECT, OPTIONAL, user, &github_user_schema),
};
static const struct schema pull_schema = SCHEMA(pull_fields);

static bool is_merged(const struct github *github, const void *item, const void *context) {
    (void)github, (void)context;
    return ((const struct pull *)item)->merged_at != NULL;
}

static int ask(struct github *github, const char *path, const struct schema *schema, github_test *test,
               void *found, struct error *err) {
    return github_find(github, path, schema, test, NULL, found, err) && !github->reply.refused ? -1 : 0;
}

int credit_look_up(struct github *github, const char *commit, struct credit *credit, struct error *err) {
    struct arena *arena = github->arena;
    struct commit found = {0};
    struct pull pull = {0};
    /* The id becomes part of a URL. A list of one leaves out the commit's patch, which may be huge. */
    const bool is_id = !commit[strspn(commit, "0123456789abcdef")];
    const char *commit_path = arena_printf(arena, "/commits?sha=%s&per_page=1", commit);
    const char *pulls_path = arena_printf(arena, "/commits/%s/pulls?per_page=100", commit);
    if (is_id && (ask(github, commit_path, &commit_schema, NULL, &found, err) ||
                  ask(github, pulls_path, &pull_schema, is_merged, &pull, err)))
        return -1;

    /* The author of a merge is only whoever pressed the button. */
    const bool is_merge = found.parents.count > 1;
    const char *author = text_equal(found.sha, commit) ? found.author.login : NULL;
    *credit = (struct credit){commit, is_merge && pull.user.login ? pull.user.login : author, pull.number};
    return 0;
}
