#include "model/job.h"

#define RECORD host
static const struct field host_fields[] = {
    FIELD("name", TEXT, OPTIONAL, name),     FIELD("system", TEXT, OPTIONAL, system),
    FIELD("cpu", TEXT, OPTIONAL, cpu),       FIELD("cpu_count", COUNT, OPTIONAL, cpu_count),
    FIELD("device", TEXT, OPTIONAL, device), FIELD("device_count", COUNT, OPTIONAL, device_count),
    FIELD("driver", TEXT, OPTIONAL, driver), FIELD("env", PAIRS, OPTIONAL, env),
};
static const struct schema host_schema = SCHEMA(host_fields);
#undef RECORD

#define RECORD measured_code
static const struct field code_fields[] = {
    FIELD("commit", TEXT, OPTIONAL, commit),       FIELD("dirty", BOOL, OPTIONAL, dirty),
    FIELD("files", TEXT, OPTIONAL, files),         FIELD("untracked", TEXT, OPTIONAL, untracked),
    FIELD("variables", TEXT, OPTIONAL, variables),
};
static const struct schema code_schema = SCHEMA(code_fields);
#undef RECORD

#define RECORD job
static const struct field job_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD("shard", TEXT, REQUIRED, shard),
    FIELD("platform", TEXT, OPTIONAL, platform),
    FIELD("node", TEXT, OPTIONAL, node),
    FIELD("attempt", COUNT, OPTIONAL, attempt),
    FIELD("date", DATE, REQUIRED, date),
    FIELD("estimate_seconds", SECONDS, OPTIONAL, estimate_seconds),
    FIELD("budget_seconds", SECONDS, OPTIONAL, budget_seconds),
    FIELD("deadline_seconds", SECONDS, OPTIONAL, deadline_seconds),
    FIELD("seconds", SECONDS, OPTIONAL, seconds),
    FIELD("stopped", TEXT, OPTIONAL, stopped),
    FIELD_OF("host", OBJECT, OPTIONAL, host, &host_schema),
    FIELD("versions", PAIRS, OPTIONAL, versions),
    FIELD_OF("head", OBJECT, OPTIONAL, head, &code_schema),
    FIELD_OF("base", OBJECT, OPTIONAL, base, &code_schema),
    FIELD("off_plan", BOOL, OPTIONAL, off_plan),
};
const struct schema job_schema = SCHEMA(job_fields);

static bool sides_differ(const struct measured_code *a, const struct measured_code *b) {
    return a->files && b->files &&
           (!text_equal(a->files, b->files) || !text_equal(a->untracked, b->untracked) ||
            !text_equal(a->variables, b->variables));
}

bool jobs_differ(const struct job *a, const struct job *b) {
    return sides_differ(&a->head, &b->head) || sides_differ(&a->base, &b->base);
}
