/* Keeps one GitHub issue for each story. */
#ifndef KERNLAP_NOTIFY_ISSUE_H
#define KERNLAP_NOTIFY_ISSUE_H

#include "notify/github.h"
#include "notify/story.h"

struct issue_keeper {
    struct github github;
    const char *home;  /* the repository's page */
    int openings_left; /* for this run */
};

/* Whether issue_bring_up_to_date has anything to do. It asks nobody. */
bool issue_is_behind(struct arena *arena, const struct story *story, const char *home);

/* Whether it would be a new issue, and this run may open no more. */
bool issue_must_wait(const struct issue_keeper *keeper, const struct story *story);

/* Opens, edits, closes or reopens the issue, and notes what is done in the story's notice, also after an
 * error. The notice's `issue.absent` must have been stored first, or a lost answer could lead to a second
 * issue. */
int issue_bring_up_to_date(struct issue_keeper *keeper, const struct story *story, struct error *err);

#endif
