/* What people have been told of a ledger's incidents. It is kept beside them, because a judge replaces an
 * incident whole. */
#ifndef KERNLAP_MODEL_NOTICE_H
#define KERNLAP_MODEL_NOTICE_H

#include <stdint.h>

#include "model/codec.h"

/* What GitHub has said of a culprit. */
struct credit {
    const char *commit; /* NULL until GitHub has answered, or has refused for good */
    const char *handle;
    int pull_request;
};

struct kept_issue {
    int number; /* 0 until it is known to exist */
    const char *url;
    const char *title;  /* the last that it was given; a person may have chosen another since */
    const char *digest; /* of the last text that was dealt with, so that an unchanged one costs no request */
    int closings;       /* how often kernlap has closed it */
    int64_t absent;     /* while it has no number: a date at which it surely did not exist */
};

enum webhook_stage { WEBHOOK_UNTOLD, WEBHOOK_OPENED, WEBHOOK_CLOSED };

struct webhook_progress {
    enum webhook_stage stage;
    const char *culprit; /* the commit that it has been given */
};

/* One piece of news, and so one issue: a culprit, or incidents that began together. */
struct notice {
    const char *id;
    const char *onset;        /* equal for the incidents that began together */
    const char *culprit;      /* its commit; NULL until one is found */
    struct strings incidents; /* their ids */
    const char *sequel;       /* the id of the notice that its last incident has moved to */
    const char *run_url;      /* of the workflow's run that first told of it */
    struct credit credit;
    struct kept_issue issue;
    struct webhook_progress webhook;
};

struct notices {
    LIST_OF(struct notice);
};

/* The one process that may tell, and change the notices. It has no id if there is none. */
struct teller {
    const char *id;
    int64_t until;
};

extern const struct schema notice_schema, teller_schema;

#endif
