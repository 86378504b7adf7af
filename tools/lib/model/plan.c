#include "model/plan.h"

#include <stdio.h>

#include "base/draft.h"
#include "base/hash.h"
#include "base/map.h"
#include "model/row.h"

enum { LARGEST_PLAN = 512 << 20 };

static const struct format plan_format = {"kernlap-plan", 1};
static const char *const turn_names[] = {"usual", "first", "last", NULL};
static const char *const matching_names[] = {"exact", "family", "any", NULL};
const char *const estimate_source_names[] = {"declared", "measured", "at-least", NULL};

#define RECORD command
static const struct field command_fields[] = {
    FIELD("script", TEXT, OPTIONAL, script),
    FIELD("argv", STRINGS, OPTIONAL, argv),
};
static const struct schema command_schema = SCHEMA(command_fields);
#undef RECORD

#define RECORD gated_metric
static const struct field gated_metric_fields[] = {
    FIELD("name", TEXT, REQUIRED, name),
    FIELD("threshold", NUMBER, OPTIONAL, threshold),
};
static const struct schema gated_metric_schema = SCHEMA(gated_metric_fields);
#undef RECORD

static int check_unit_key(void *key, struct error *err) {
    if (strings_contain(&((const struct unit_key *)key)->rows, ""))
        return fail_input(err, "\"rows\" has an empty name");
    if (strings_contain(&((const struct unit_key *)key)->renamed_from, ""))
        return fail_input(err, "\"renamed_from\" has an empty name");
    return 0;
}

#define RECORD unit_key
static const struct field unit_key_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD("suite", TEXT, REQUIRED, suite),
    FIELD("platform", TEXT, REQUIRED, platform),
    FIELD("variant", TEXT, REQUIRED, variant),
    FIELD("params", PAIRS, REQUIRED, params),
    FIELD("rows", STRINGS, REQUIRED, rows),
    FIELD_OF("row_matching", CHOICE, OPTIONAL, matching, matching_names),
    FIELD("revision", TEXT, OPTIONAL, revision),
    FIELD("threshold", NUMBER, OPTIONAL, threshold),
    FIELD("continues", PAIRS, OPTIONAL, continues),
    FIELD("same_device", PAIRS, OPTIONAL, same_device),
    FIELD_OF("metrics", LIST, OPTIONAL, metrics, &gated_metric_schema),
    FIELD("competitors", LISTS, OPTIONAL, competitors),
    FIELD("min_speedup", NUMBER, OPTIONAL, min_speedup),
    FIELD("renamed_from", STRINGS, OPTIONAL, renamed_from),
    FIELD("declared_timeout_seconds", SECONDS, OPTIONAL, declared_timeout),
};
const struct schema unit_key_schema = CHECKED_SCHEMA(unit_key_fields, check_unit_key);
#undef RECORD

#define RECORD unit
static const struct field unit_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, key, &unit_key_schema),
    FIELD_OF("command", OBJECT, REQUIRED, command, &command_schema),
    FIELD_OF("profile", OBJECT, OPTIONAL, profile, &command_schema),
    FIELD("format", TEXT, OPTIONAL, output.format),
    FIELD("results", TEXT, OPTIONAL, output.pattern),
    FIELD("format_options", LISTS, OPTIONAL, output.options),
    FIELD("env", PAIRS, OPTIONAL, env),
    FIELD("tags", STRINGS, OPTIONAL, tags),
    FIELD("skip", TEXT, OPTIONAL, skip),
    FIELD("retries", COUNT, OPTIONAL, retries),
    FIELD("processes", COUNT, OPTIONAL, processes),
    FIELD("estimate_seconds", SECONDS, REQUIRED, estimate_seconds),
    FIELD_OF("estimate_source", CHOICE, ALWAYS, estimate_source, estimate_source_names),
    FIELD("timeout_seconds", SECONDS, OPTIONAL, timeout_seconds),
    FIELD_OF("turn", CHOICE, OPTIONAL, turn, turn_names),
};
static const struct schema unit_schema = SCHEMA(unit_fields);
#undef RECORD

#define RECORD fixture
static const struct field fixture_fields[] = {
    FIELD("suite", TEXT, REQUIRED, suite),
    FIELD("platform", TEXT, REQUIRED, platform),
    FIELD_OF("setup", OBJECT, OPTIONAL, setup, &command_schema),
    FIELD_OF("health", OBJECT, OPTIONAL, health, &command_schema),
    FIELD_OF("cleanup", OBJECT, OPTIONAL, cleanup, &command_schema),
    FIELD("setup_estimate_seconds", SECONDS, OPTIONAL, setup_estimate_seconds),
    FIELD("env", PAIRS, OPTIONAL, env),
    FIELD("setup_retries", COUNT, OPTIONAL, setup_retries),
    FIELD("versions", PAIRS, OPTIONAL, versions),
    FIELD("secrets", STRINGS, OPTIONAL, secrets),
    FIELD("file", TEXT, OPTIONAL, file),
    FIELD("carry", STRINGS, OPTIONAL, carry),
};
static const struct schema fixture_schema = SCHEMA(fixture_fields);
#undef RECORD

#define RECORD shard
static const struct field shard_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD("platform", TEXT, REQUIRED, platform),
    FIELD("node", TEXT, OPTIONAL, node),
    FIELD("runs_on", JSON, OPTIONAL, runs_on),
    FIELD("container", JSON, OPTIONAL, container),
    FIELD("estimate_seconds", SECONDS, REQUIRED, estimate_seconds),
    FIELD("budget_seconds", SECONDS, REQUIRED, budget_seconds),
    FIELD("reserve_seconds", SECONDS, OPTIONAL, reserve_seconds),
    FIELD("deadline_seconds", SECONDS, REQUIRED, deadline_seconds),
    FIELD("timeout_minutes", COUNT, REQUIRED, timeout_minutes),
    FIELD("vars", PAIRS, OPTIONAL, vars),
    FIELD("spread", BOOL, OPTIONAL, spread),
    FIELD_OF("units", LIST, REQUIRED, units, &unit_schema),
};
static const struct schema shard_schema = SCHEMA(shard_fields);

#undef RECORD

#define RECORD paired_plan
static const struct field paired_fields[] = {
    FIELD("pairs", COUNT, OPTIONAL, pairs),
    FIELD("builds", COUNT, OPTIONAL, builds),
    FIELD("spare_seconds", SECONDS, OPTIONAL, spare_seconds),
    FIELD("threshold", NUMBER, OPTIONAL, threshold),
    FIELD("metrics", STRINGS, OPTIONAL, metrics),
    FIELD("has_base", BOOL, OPTIONAL, has_base),
    FIELD("base_commit", TEXT, OPTIONAL, base_commit),
    FIELD("base_fault", TEXT, OPTIONAL, base_fault),
    FIELD_OF("base_units", LIST, OPTIONAL, base_units, &unit_schema),
    FIELD_OF("base_fixtures", LIST, OPTIONAL, base_fixtures, &fixture_schema),
};
static const struct schema paired_schema = SCHEMA(paired_fields);
#undef RECORD

#define RECORD plan
static const struct field plan_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD_OF("run", OBJECT, REQUIRED, run, &run_info_schema),
    FIELD("attempt", COUNT, OPTIONAL, attempt),
    FIELD("axes", STRINGS, OPTIONAL, axes),
    FIELD("setup", TEXT, OPTIONAL, setup),
    FIELD("env", PAIRS, OPTIONAL, env),
    FIELD_OF("fixtures", LIST, REQUIRED, fixtures, &fixture_schema),
    FIELD_OF("shards", LIST, REQUIRED, shards, &shard_schema),
    FIELD_OF("paired", OBJECT, OPTIONAL, paired, &paired_schema),
};
const struct schema plan_schema = SCHEMA(plan_fields);

bool command_is_set(const struct command *command) {
    return command->script || command->argv.count;
}

int unit_processes(const struct unit *unit) {
    return unit->processes ? unit->processes : 1;
}

int paired_plan_builds(const struct paired_plan *paired) {
    return paired->builds ? paired->builds : 1;
}

const char *unit_id(struct arena *arena, const struct unit_key *key) {
    uint64_t hash = hash_add(hash_add(hash_add(HASH_START, key->suite), key->platform), key->variant);
    return hash_text(arena, pairs_hash(hash, &key->params));
}

const char *unit_id_as(struct arena *arena, const struct unit_key *key, const char *variant) {
    struct unit_key renamed = *key;
    renamed.variant = variant;
    return unit_id(arena, &renamed);
}

const struct gated_metric *unit_gated_metric(const struct unit_key *key, const char *name) {
    if (key)
        EACH (metric, &key->metrics)
            if (text_equal(metric->name, name))
                return metric;
    return NULL;
}

bool unit_has_competitor(const struct unit_key *key, const struct pairs *params) {
    if (!key)
        return false;
    EACH (param, &key->competitors) {
        /* A row gets this param only once all of the run's units are read. */
        bool names_variants = text_equal(param->name, SHARED_ROW_PARAM);
        const char *value = names_variants ? key->variant : pairs_get(params, param->name);
        if (value && strings_contain(&param->values, value))
            return true;
    }
    return false;
}

uint64_t unit_gating_hash(uint64_t hash, const struct unit_key *key) {
    EACH (metric, &key->metrics) {
        char threshold[40];
        snprintf(threshold, sizeof threshold, "%d %a", metric->threshold.known, metric->threshold.value);
        hash = hash_add(hash_add(hash, metric->name), threshold);
    }
    EACH (param, &key->competitors)
        EACH (value, &param->values)
            hash = hash_add(hash_add(hash, param->name), *value);
    return hash;
}

void unit_copy_gating(struct arena *arena, struct unit_key *to, const struct unit_key *from) {
    to->metrics = (struct gated_metrics){0};
    to->competitors = (struct named_lists){0};
    EACH (metric, &from->metrics)
        LIST_PUSH(arena, &to->metrics,
                  (struct gated_metric){arena_copy(arena, metric->name), metric->threshold});
    EACH (param, &from->competitors) {
        struct named_list copy = {.name = arena_copy(arena, param->name)};
        EACH (value, &param->values)
            LIST_PUSH(arena, &copy.values, arena_copy(arena, *value));
        LIST_PUSH(arena, &to->competitors, copy);
    }
}

const char *unit_label(struct arena *arena, const struct unit_key *key) {
    return label_with_params(arena, key->variant, &key->params);
}

struct pairs unit_continue_params(struct arena *arena, const struct unit_key *key,
                                  const struct pairs *params) {
    struct pairs continued = {0};
    if (!key->continues.count)
        return *params;
    pairs_set_all(arena, &continued, &key->continues);
    pairs_set_all(arena, &continued, params);
    return continued;
}

bool unit_succeeds(struct arena *arena, const struct unit_key *key, const struct unit_key *earlier) {
    const struct pairs params = unit_continue_params(arena, key, &earlier->params);
    return (text_equal(key->variant, earlier->variant) ||
            strings_contain(&key->renamed_from, earlier->variant)) &&
           pairs_compare(&key->params, &params) == 0;
}

const char *unit_on_node(struct arena *arena, const char *id, const char *node) {
    return node ? arena_printf(arena, "%s@%s", id, node) : id;
}

const struct fixture *fixture_of(const struct fixtures *fixtures, const struct unit_key *key) {
    EACH (fixture, fixtures)
        if (text_equal(fixture->suite, key->suite) && text_equal(fixture->platform, key->platform))
            return fixture;
    return NULL;
}

void plan_seal(struct arena *arena, struct plan *plan) {
    struct arena scratch = {0};
    struct text json = {.arena = &scratch};
    struct plan timeless = *plan;
    timeless.id = NULL;
    timeless.run.date = 0;
    codec_write(&json, &plan_format, &plan_schema, &timeless, ONE_LINE);
    plan->id = hash_text(arena, hash_add(HASH_START, json.bytes));
    arena_free(&scratch);
}

int plan_save(struct arena *arena, const struct plan *plan, const char *path, struct error *err) {
    struct text json = {.arena = arena};
    codec_write(&json, &plan_format, &plan_schema, plan, INDENTED);
    if (json.length > LARGEST_PLAN)
        return fail_input(err, "%s: would be larger than the limit of %d MiB", path, LARGEST_PLAN >> 20);
    return file_replace(path, json.bytes, json.length, err);
}

static const char *why_unrunnable(const struct unit *unit, const struct fixtures *fixtures) {
    if (!command_is_set(&unit->command) && !unit->skip)
        return "has no command";
    return fixture_of(fixtures, &unit->key) ? NULL : "has no entry in \"fixtures\"";
}

static int check_plan(struct arena *arena, const struct plan *plan, struct error *err) {
    struct map shard_ids = {.arena = arena}, unit_ids = {.arena = arena};
    EACH (shard, &plan->shards) {
        if (!map_add(&shard_ids, shard->id, shard))
            return fail_input(err, "two shards have the id \"%s\"", shard->id);
        EACH (unit, &shard->units) {
            const char *fault = !map_add(&unit_ids, unit_on_node(arena, unit->key.id, shard->node), unit)
                                    ? "is planned twice"
                                    : why_unrunnable(unit, &plan->fixtures);
            if (fault)
                return fail_input(err, "shard \"%s\": %s %s", shard->id, unit_label(arena, &unit->key),
                                  fault);
        }
    }
    EACH (unit, &plan->paired.base_units) {
        const char *fault = why_unrunnable(unit, &plan->paired.base_fixtures);
        if (fault)
            return fail_input(err, "the base's %s %s", unit_label(arena, &unit->key), fault);
    }
    return 0;
}

int plan_check(const struct plan *plan, struct error *err) {
    struct arena scratch = {0};
    int result = check_plan(&scratch, plan, err);
    arena_free(&scratch);
    return result;
}

int plan_load(struct arena *arena, struct plan *plan, const char *path, struct error *err) {
    struct arena scratch = {0};
    struct text json = {.arena = &scratch};
    *plan = (struct plan){0};
    int result = file_read(&json, path, LARGEST_PLAN, err);
    json.length = text_drop_marks(json.bytes, json.length, true);
    if (result == 0 &&
        (codec_read(arena, &plan_format, &plan_schema, plan, text_string(&json), json.length, err) ||
         plan_check(plan, err)))
        result = fail_within(err, "%s", path);
    arena_free(&scratch);
    return result;
}

struct shards shards_needing_jobs(struct arena *arena, const struct shards *shards) {
    struct shards jobs = {0};
    EACH (shard, shards) {
        bool runs = false;
        EACH (unit, &shard->units)
            runs |= !unit->skip;
        if (runs)
            LIST_PUSH(arena, &jobs, *shard);
    }
    return jobs;
}
