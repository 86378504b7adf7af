/* Keeps one comment on a pull request up to date, through GitHub's REST API or one like it. */
#ifndef KERNLAP_NOTIFY_COMMENT_H
#define KERNLAP_NOTIFY_COMMENT_H

#include "base/text.h"

struct comment_target {
    const char *api, *repository; /* "https://api.github.com", "OWNER/NAME" */
    int pull_request;
    const char *token_variable;
    const char *key;     /* tells several reports on one pull request apart */
    const char *run_url; /* where the whole report is; may be NULL */
};

enum comment_outcome { COMMENT_CREATED, COMMENT_UPDATED, COMMENT_UNCHANGED, COMMENT_FORBIDDEN };

/* A token that may only read is no error: every fork's is one. A report that is too long is cut between
 * lines. */
int comment_publish(struct arena *arena, const struct comment_target *target, const char *markdown,
                    enum comment_outcome *outcome, struct error *err);

#endif
