#include "actions/matrix.h"

#include "actions/outputs.h"
#include "base/quantity.h"

const struct scheduler github_scheduler = {"GitHub", 256, 24 * HOUR};

/* Job outputs are limited to 1 MB, so the matrix holds no more than a job's header and its own steps need. */
struct matrix_job {
    struct shard shard;
    struct strings suites;
};

struct matrix {
    LIST_OF(struct matrix_job);
};

#define RECORD matrix_job
static const struct field matrix_job_fields[] = {
    FIELD("shard", TEXT, REQUIRED, shard.id),
    FIELD("platform", TEXT, REQUIRED, shard.platform),
    FIELD("node", TEXT, OPTIONAL, shard.node),
    FIELD("runs-on", JSON, REQUIRED, shard.runs_on),
    FIELD("container", JSON, OPTIONAL, shard.container),
    FIELD("timeout-minutes", COUNT, REQUIRED, shard.timeout_minutes),
    FIELD("suites", STRINGS, ALWAYS, suites),
    FIELD("vars", PAIRS, ALWAYS, shard.vars),
};
static const struct schema matrix_job_schema = SCHEMA(matrix_job_fields);
#undef RECORD

#define RECORD matrix
static const struct field matrix_fields[] = {FIELD_OF("include", LIST, REQUIRED, items, &matrix_job_schema)};
static const struct schema matrix_schema = SCHEMA(matrix_fields);

const char *shards_matrix(struct arena *arena, const struct shards *jobs) {
    struct text json = {.arena = arena};
    struct matrix matrix = {0};
    EACH (shard, jobs) {
        struct matrix_job job = {.shard = *shard};
        EACH (unit, &shard->units)
            if (!unit->skip && !strings_contain(&job.suites, unit->key.suite))
                LIST_PUSH(arena, &job.suites, unit->key.suite);
        LIST_PUSH(arena, &matrix, job);
    }
    codec_write(&json, NULL, &matrix_schema, &matrix, ONE_LINE);
    return arena_copy_bytes(arena, json.bytes, json.length - 1);
}

int actions_set_matrix(struct arena *arena, const char *matrix, size_t count, size_t max_parallel,
                       struct error *err) {
    if (actions_set_output(arena, "matrix", matrix, err) || actions_set_count(arena, "count", count, err))
        return -1;
    return actions_set_count(arena, "max-parallel", max_parallel ? max_parallel : 1, err);
}
