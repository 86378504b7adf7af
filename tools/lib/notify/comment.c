#include "notify/comment.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"

enum { MOST_CREATIONS = 3 };
#define PAUSE_AFTER_DOUBT 1.0

struct comment {
    const char *id, *body;
    struct github_user user;
};

#define RECORD comment
static const struct field comment_fields[] = {
    FIELD("id", LABEL, OPTIONAL, id),
    FIELD("body", TEXT, OPTIONAL, body),
    FIELD_OF("user", OBJECT, OPTIONAL, user, &github_user_schema),
};
static const struct schema comment_schema = SCHEMA(comment_fields);

static bool is_ours(const struct github *github, const void *item, const void *marker) {
    const struct comment *comment = item;
    const bool has_usable_id = comment->id && !comment->id[strspn(comment->id, "0123456789")];
    return has_usable_id && github_is_ours(github, &comment->user, comment->body, marker);
}

/* A creation whose answer is lost may have got in, so the comments are listed again before each try. */
int comment_keep(struct github *github, int number, const char *marker, const char *body,
                 enum comment_outcome *outcome, struct error *err) {
    struct arena *arena = github->arena;
    const char *comments = arena_printf(arena, "/issues/%d/comments", number);
    for (int tries = 1;; tries++) {
        struct comment ours = {0};
        if (github_find(github, arena_printf(arena, "%s?per_page=100", comments), &comment_schema, is_ours,
                        marker, &ours, err))
            return -1;
        *outcome = !ours.id                      ? COMMENT_CREATED
                   : text_equal(ours.body, body) ? COMMENT_UNCHANGED
                                                 : COMMENT_UPDATED;
        if (*outcome == COMMENT_UNCHANGED)
            return 0;
        const char *path = ours.id ? arena_printf(arena, "/issues/comments/%s", ours.id) : comments;
        if (github_write(github, ours.id ? "PATCH" : "POST", path, &comment_schema,
                         &(struct comment){.body = body}, err) == 0)
            return 0;
        bool deleted_meanwhile = ours.id && github->reply.status == 404;
        if (tries == MOST_CREATIONS || !(github->reply.unclear || deleted_meanwhile))
            return -1;
        clock_sleep(PAUSE_AFTER_DOUBT * tries);
    }
}

static const char *body_of(struct arena *arena, const char *marker, const char *markdown,
                           const char *run_url) {
    markdown = text_valid_utf8(arena, markdown);
    const char *whole =
        run_url ? arena_printf(arena, "[the run's summary](%s)", run_url) : "the run's summary";
    const char *note = arena_printf(arena, "\nThe rest does not fit in a comment: see %s.\n", whole);
    size_t length = strlen(markdown);
    if (strlen(marker) + length <= GITHUB_LARGEST_BODY)
        return arena_printf(arena, "%s%s", marker, markdown);
    const char *kept = text_shorten(
        arena, markdown, GITHUB_LARGEST_BODY - strlen(marker) - strlen(note) - sizeof "...\n\n</details>\n");
    const char *last_line = strrchr(kept, '\n');
    kept = last_line ? arena_copy_bytes(arena, kept, (size_t)(last_line - kept)) : kept;
    bool folded = strstr(kept, "\n<details>") && !strstr(kept, "\n</details>");
    return arena_printf(arena, "%s%s\n%s%s", marker, kept, folded ? "\n</details>\n" : "", note);
}

int comment_publish(struct arena *arena, const struct comment_target *target, const char *markdown,
                    enum comment_outcome *outcome, struct error *err) {
    struct github github;
    const char *marker = arena_printf(arena, "<!-- kernlap report %s -->\n",
                                      hash_text(arena, hash_add(HASH_START, target->key)));
    const char *body = body_of(arena, marker, markdown, target->run_url);
    if (github_connect(arena, &github, &target->github, err) == 0 &&
        comment_keep(&github, target->pull_request, marker, body, outcome, err) == 0)
        return 0;
    *outcome = COMMENT_FORBIDDEN;
    return github.reply.refused && github.reply.status == 403 ? 0 : -1;
}
