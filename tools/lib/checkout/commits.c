#include "checkout/commits.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/program.h"
#include "checkout/run_git.h"

enum { MOST_FILES = 20, LONGEST_TEXT = 200, LARGEST_NUMBER = 100000000 };

#define HIDDEN_ADDRESS "@users.noreply.github.com"

struct strings commits_between(struct arena *arena, const char *top, const char *good, const char *bad) {
    const struct strings lines =
        git_lines(arena, top,
                  GIT_WORDS("rev-list", "--ancestry-path", "--parents", "--end-of-options",
                            arena_printf(arena, "%s..%s", good, bad)));
    struct map parents = {.arena = arena}; /* of each commit that descends from the good one */
    EACH (line, &lines) {
        char *rest = arena_copy(arena, *line);
        const char *commit = strsep(&rest, " ");
        map_add(&parents, commit, rest);
    }
    struct strings newest_first = {0}, commits = {0};
    for (const char *commit = bad; commit && map_get(&parents, commit);) {
        LIST_PUSH(arena, &newest_first, commit);
        char *rest = arena_copy(arena, map_get(&parents, commit));
        do
            commit = strsep(&rest, " ");
        while (commit && !text_equal(commit, good) && !map_get(&parents, commit));
    }
    if (newest_first.count)
        LIST_PUSH(arena, &commits, good);
    for (size_t i = newest_first.count; i > 0; i--)
        LIST_PUSH(arena, &commits, newest_first.items[i - 1]);
    return commits;
}

static const char *short_text(struct arena *arena, const char *text) {
    return text ? text_shorten(arena, text_valid_utf8(arena, text), LONGEST_TEXT) : NULL;
}

/* GitHub's own address for a user is HANDLE or NUMBER+HANDLE. Any other address is kept out of the store. */
static const char *handle_in(struct arena *arena, const char *address) {
    if (!address || !text_ends_with(address, HIDDEN_ADDRESS))
        return NULL;
    const char *start = strchr(address, '+') ? strchr(address, '+') + 1 : address;
    return short_text(arena, arena_copy_bytes(arena, start, strcspn(start, "@")));
}

/* GitHub writes "Merge pull request #12 from …" for a merge, and ends a squashed commit's subject in "(#12)".
 */
static int pull_request_in(const char *subject) {
    const bool is_merge = text_starts_with(subject, "Merge pull request #");
    const char *mark = is_merge ? strchr(subject, '#') : strrchr(subject, '#');
    char *end = NULL;
    const long number = mark ? strtol(mark + 1, &end, 10) : 0;
    const bool is_squashed = mark && mark > subject && mark[-1] == '(' && text_equal(end, ")");
    return (is_merge || is_squashed) && number > 0 && number < LARGEST_NUMBER ? (int)number : 0;
}

static const char *commit_field(struct arena *arena, const char *top, const char *commit,
                                const char *format) {
    return git_line(arena, top,
                    GIT_WORDS("log", "-1", "--no-show-signature", "--encoding=UTF-8",
                              arena_printf(arena, "--format=%s", format), "--end-of-options", commit));
}

void commits_describe(struct arena *arena, const char *top, struct culprit *culprit) {
    const char *commit = culprit_commit(culprit);
    const char *subject = commit_field(arena, top, commit, "%s");
    culprit->subject = short_text(arena, subject ? subject : "");
    culprit->author = short_text(arena, commit_field(arena, top, commit, "%an"));
    culprit->handle = handle_in(arena, commit_field(arena, top, commit, "%ae"));
    culprit->pull_request = subject ? pull_request_in(subject) : 0;
    const struct strings files = git_fields(
        arena, top,
        GIT_WORDS("diff-tree", "-r", "-z", "--name-only", "--end-of-options", culprit->parent, commit));
    culprit->file_count = (int)files.count;
    for (size_t i = 0; i < files.count && i < MOST_FILES; i++)
        LIST_PUSH(arena, &culprit->files, short_text(arena, files.items[i]));
}

void commits_fetch_ancestors(struct arena *arena, const char *top, const char *commit) {
    if (!commit ||
        !text_equal(git_line(arena, top, GIT_WORDS("rev-parse", "--is-shallow-repository")), "true"))
        return;
    struct strings settings = {0};
    struct git_answer answer;
    struct error err;
    git_offer_token(arena, &settings);
    const struct git_call fetch = {top,
                                   GIT_WORDS("fetch", "--quiet", "--unshallow", "--no-recurse-submodules",
                                             "--tags", "--", "origin", commit),
                                   git_settings_as_variables(arena, &settings)};
    if (run_git(arena, &fetch, &answer, &err))
        say("warning: the older commits could not be fetched: %s", err.message);
}
