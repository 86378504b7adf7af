/* Keeps one comment on a pull request or an issue up to date. */
#ifndef KERNLAP_NOTIFY_COMMENT_H
#define KERNLAP_NOTIFY_COMMENT_H

#include "notify/github.h"

struct comment_target {
    struct github_address github;
    int pull_request;
    const char *key;     /* tells several reports on one pull request apart */
    const char *run_url; /* where the whole report is; may be NULL */
};

enum comment_outcome { COMMENT_CREATED, COMMENT_UPDATED, COMMENT_UNCHANGED, COMMENT_FORBIDDEN };

/* Sees to it that the issue or pull request has one comment of ours with this body, which starts with the
 * marker. */
int comment_keep(struct github *github, int number, const char *marker, const char *body,
                 enum comment_outcome *outcome, struct error *err);

/* A token that may only read is no error: every fork's is one. A report that is too long is cut between
 * lines. */
int comment_publish(struct arena *arena, const struct comment_target *target, const char *markdown,
                    enum comment_outcome *outcome, struct error *err);

#endif
