#include "checkout/revisions.h"

#include "checkout/run_git.h"

/* A shallow clone is the usual reason for a commit that should be there and is not. */
static const char *shallow_advice(struct arena *arena, const struct checkout *checkout) {
    const char *answer = git_line(arena, checkout->top, GIT_WORDS("rev-parse", "--is-shallow-repository"));
    return text_equal(answer, "true") ? "; this clone is shallow, so run `git fetch --unshallow` first" : "";
}

static const char *commit_named(struct arena *arena, const struct checkout *checkout, const char *revision) {
    const char *peeled = arena_printf(arena, "%s^{commit}", revision);
    return git_line(arena, checkout->top,
                    GIT_WORDS("rev-parse", "--verify", "--quiet", "--end-of-options", peeled));
}

int revision_resolve(struct arena *arena, const char **commit, const struct checkout *checkout,
                     const char *revision, struct error *err) {
    *commit = commit_named(arena, checkout, revision);
    /* A fresh clone has a branch of its own for the default one alone. */
    if (!*commit)
        *commit = commit_named(arena, checkout, arena_printf(arena, "refs/remotes/origin/%s", revision));
    if (*commit)
        return 0;
    struct strings names =
        git_lines(arena, checkout->top,
                  GIT_WORDS("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags"));
    const char *advice = text_nearest(revision, &names) ? text_suggest(arena, revision, &names)
                                                        : shallow_advice(arena, checkout);
    return fail_input(err, "git knows no commit \"%s\" here%s", revision,
                      *advice ? advice : "; fetch it, or choose one from `git log --all`");
}

int revision_fork_point(struct arena *arena, const char **fork, const struct checkout *checkout,
                        const char *commit, struct error *err) {
    if (!checkout->default_branch)
        return fail_input(err,
                          "there is no default branch: origin/HEAD names none, and neither main nor "
                          "master exists; name a commit with --base%s",
                          shallow_advice(arena, checkout));
    /* Either copy of the branch may be behind, and git then gives the later of the two fork points. But
     * commits on the default branch itself that are not pushed yet are the very change to measure. */
    const char *branch = checkout->default_branch;
    const char *remote = commit_named(arena, checkout, arena_printf(arena, "refs/remotes/origin/%s", branch));
    const char *local = commit_named(arena, checkout, arena_printf(arena, "refs/heads/%s", branch));
    struct strings words = {0};
    LIST_PUSH(arena, &words, "merge-base");
    LIST_PUSH(arena, &words, commit);
    if (remote)
        LIST_PUSH(arena, &words, remote);
    if (local && !(remote && text_equal(checkout->branch, branch)))
        LIST_PUSH(arena, &words, local);
    *fork = git_line(arena, checkout->top, words);
    if (!*fork)
        return fail_input(err, "cannot find where this forked from %s; name a commit with --base%s", branch,
                          shallow_advice(arena, checkout));
    return 0;
}
