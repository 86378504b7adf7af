/* Asks GitHub who wrote a commit, and which pull request brought it. */
#ifndef KERNLAP_NOTIFY_CREDIT_H
#define KERNLAP_NOTIFY_CREDIT_H

#include "model/notice.h"
#include "notify/github.h"

/* What GitHub refuses to say stays unset, and is no error. After an error, `credit` is as it was. */
int credit_look_up(struct github *github, const char *commit, struct credit *credit, struct error *err);

#endif
