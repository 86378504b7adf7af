/* Tells a Slack-compatible webhook of each story's opening, culprit and closing. */
#ifndef KERNLAP_NOTIFY_WEBHOOK_H
#define KERNLAP_NOTIFY_WEBHOOK_H

#include "notify/story.h"

/* It holds the URL, which is a secret. No message shows any part of it. */
#define WEBHOOK_VARIABLE "KERNLAP_WEBHOOK"

struct webhook {
    const char *url;   /* NULL if there is none */
    double next_post;  /* by clock_seconds */
    int openings_left; /* for this run */
};

/* Takes the URL from the environment, and checks it. It sends nothing. */
int webhook_prepare(struct arena *arena, struct webhook *webhook, struct error *err);

bool webhook_is_behind(const struct story *story);

/* Whether it would be an opening, and this run may send no more. */
bool webhook_must_wait(const struct webhook *webhook, const struct story *story);

/* Sends one message, and notes that in the story's notice. */
int webhook_bring_up_to_date(struct arena *arena, struct webhook *webhook, const struct story *story,
                             struct error *err);

#endif
