#include "model/run_info.h"

#define RECORD run_info
static const struct field run_info_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),           FIELD("date", DATE, REQUIRED, date),
    FIELD("undated", BOOL, OPTIONAL, undated), FIELD("trial", BOOL, OPTIONAL, trial),
    FIELD("partial", BOOL, OPTIONAL, partial), FIELD("commit", TEXT, OPTIONAL, commit),
    FIELD("branch", TEXT, OPTIONAL, branch),   FIELD("event", TEXT, OPTIONAL, event),
    FIELD("url", TEXT, OPTIONAL, url),
};
const struct schema run_info_schema = SCHEMA(run_info_fields);
