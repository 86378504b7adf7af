#include "model/notice.h"

static const char *const stage_names[] = {"untold", "opened", "closed", NULL};

#define RECORD credit
static const struct field credit_fields[] = {
    FIELD("commit", TEXT, OPTIONAL, commit),
    FIELD("handle", TEXT, OPTIONAL, handle),
    FIELD("pull_request", COUNT, OPTIONAL, pull_request),
};
static const struct schema credit_schema = SCHEMA(credit_fields);
#undef RECORD

#define RECORD kept_issue
static const struct field issue_fields[] = {
    FIELD("number", COUNT, OPTIONAL, number),     FIELD("url", TEXT, OPTIONAL, url),
    FIELD("title", TEXT, OPTIONAL, title),        FIELD("digest", TEXT, OPTIONAL, digest),
    FIELD("closings", COUNT, OPTIONAL, closings), FIELD("absent", DATE, OPTIONAL, absent),
};
static const struct schema issue_schema = SCHEMA(issue_fields);
#undef RECORD

#define RECORD webhook_progress
static const struct field webhook_fields[] = {
    FIELD_OF("stage", CHOICE, OPTIONAL, stage, stage_names),
    FIELD("culprit", TEXT, OPTIONAL, culprit),
};
static const struct schema webhook_schema = SCHEMA(webhook_fields);
#undef RECORD

#define RECORD notice
static const struct field notice_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD("onset", TEXT, REQUIRED, onset),
    FIELD("culprit", TEXT, OPTIONAL, culprit),
    FIELD("incidents", STRINGS, OPTIONAL, incidents),
    FIELD("sequel", TEXT, OPTIONAL, sequel),
    FIELD("run_url", TEXT, OPTIONAL, run_url),
    FIELD_OF("credit", OBJECT, OPTIONAL, credit, &credit_schema),
    FIELD_OF("issue", OBJECT, OPTIONAL, issue, &issue_schema),
    FIELD_OF("webhook", OBJECT, OPTIONAL, webhook, &webhook_schema),
};
const struct schema notice_schema = SCHEMA(notice_fields);
#undef RECORD

#define RECORD teller
static const struct field teller_fields[] = {
    FIELD("id", TEXT, OPTIONAL, id),
    FIELD("until", DATE, OPTIONAL, until),
};
const struct schema teller_schema = SCHEMA(teller_fields);
