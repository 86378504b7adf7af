#include "formats/csv_columns.h"

/* The status is last, and never empty, so that a line cut anywhere is refused. */
#define RECORD row_line
static const struct field columns[] = {
    FIELD("suite", TEXT, OPTIONAL, row.suite),
    FIELD("platform", TEXT, OPTIONAL, row.platform),
    FIELD("node", TEXT, OPTIONAL, row.node),
    FIELD("row", TEXT, ALWAYS, row.name),
    FIELD("params", PAIRS, OPTIONAL, row.params),
    FIELD("metric", TEXT, OPTIONAL, row.metric),
    FIELD("value", NUMBER, OPTIONAL, row.value),
    FIELD("unit", TEXT, OPTIONAL, row.unit),
    FIELD_OF("better", CHOICE, OPTIONAL, row.better, direction_names),
    FIELD("q1", NUMBER, OPTIONAL, row.q1),
    FIELD("q3", NUMBER, OPTIONAL, row.q3),
    FIELD("sample_count", COUNT, OPTIONAL, row.sample_count),
    FIELD("device", TEXT, OPTIONAL, row.device),
    FIELD("driver", TEXT, OPTIONAL, row.driver),
    FIELD("revision", TEXT, OPTIONAL, row.revision),
    FIELD("run", TEXT, OPTIONAL, run.id),
    FIELD("commit", TEXT, OPTIONAL, run.commit),
    FIELD("branch", TEXT, OPTIONAL, run.branch),
    FIELD("date", DATE, OPTIONAL, run.date),
    FIELD("trial", BOOL, OPTIONAL, run.trial),
    FIELD("reason", TEXT, OPTIONAL, row.reason),
    FIELD_OF("status", CHOICE, ALWAYS, row.status, status_names),
};
const struct schema csv_columns = SCHEMA(columns);
