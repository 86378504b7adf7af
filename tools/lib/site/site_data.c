#include "site/site_data.h"

#include "base/hash.h"
#include "gate/run_file.h"
#include "history/renames.h"
#include "model/record_files.h"
#include "site/pull_files.h"

enum { LONGEST_REASON = 500, LONGEST_NAME_LIST = 60 };

static size_t *boxed(struct arena *arena, size_t number) {
    size_t *box = ARENA_NEW(arena, size_t);
    *box = number;
    return box;
}

static struct known_row *known_row(struct site_data *data, struct arena *scratch, const struct row *row) {
    struct known_row *known = map_get(&data->rows_by_key, row_key(scratch, row));
    if (known)
        return known;
    struct row name = {.suite = row->suite,
                       .platform = row->platform,
                       .node = row->node,
                       .name = row->name,
                       .params = row->params};
    known = ARENA_NEW(data->arena, struct known_row);
    *known = (struct known_row){.name = row_keep(data->arena, &data->timeline.keeper, &name),
                                .key = row_key(data->arena, row),
                                .number = data->rows.count};
    map_add(&data->rows_by_key, known->key, known);
    LIST_PUSH(data->arena, &data->rows, known);
    return known;
}

static size_t measure_number(struct site_data *data, struct arena *scratch, const struct row *line,
                             bool gated) {
    const char *const parts[] = {line->metric, line->unit, direction_names[line->better], line->device,
                                 line->revision};
    uint64_t hash = hash_add(HASH_START, gated ? "gated" : NULL);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_add(hash, parts[i]);
    const size_t *known = map_get(&data->measure_numbers, hash_text(scratch, hash));
    if (known)
        return *known;
    size_t number = data->measure_numbers.count;
    map_add(&data->measure_numbers, hash_text(data->arena, hash), boxed(data->arena, number));
    json_t *measure = json_array();
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_array_append_new(measure, json_of_text(parts[i]));
    const struct unit_scale scale = unit_scale_of(scratch, line->unit);
    json_array_append_new(measure, json_of_text(scale.kind));
    json_array_append_new(measure, json_of_number(scale.size));
    json_array_append_new(measure, json_boolean(gated));
    json_put(&data->measures, measure);
    return number;
}

static void add_gap(struct site_data *data, struct text *gaps, struct known_row *row, const struct row *line,
                    bool trial) {
    struct row told = {.reason =
                           line->reason ? text_shorten(gaps->arena, line->reason, LONGEST_REASON) : NULL};
    json_put(gaps, site_gap_json(row->number, line->status, told.reason));
    if (!trial)
        LIST_PUSH(data->arena, &row->gaps,
                  (struct gap){data->runs.count, line->status,
                               row_keep(data->arena, &data->timeline.keeper, &told).reason});
}

/* A run's base is the newest earlier run that measured one of its rows, and is no trial. A whole run waits
 * for a whole one. */
static void offer_as_base(struct site_data *data, struct known_row *row, const struct run_info *offered) {
    size_t kept = 0;
    EACH (number, &row->baseless_runs) {
        struct listed_run *later = &data->runs.items[*number];
        if (!later->base && (!offered->partial || later->info->partial))
            later->base = data->runs.count;
        if (!later->base)
            row->baseless_runs.items[kept++] = *number;
    }
    row->baseless_runs.count = kept;
}

/* Returns true if this run is the newest result of at least one row. */
static bool write_run(struct site_data *data, struct arena *scratch, const struct run_index *index) {
    const struct run_info *run = &index->record->run;
    struct text values = {.arena = scratch}, gaps = {.arena = scratch}, out = {.arena = scratch};
    bool has_news = false;
    EACH (each, index) {
        const struct line_group *group = *each;
        struct known_row *row = known_row(data, scratch, group->worst);
        has_news |=
            !run->trial && (!row->in_nightly || !run->partial) &&
            !map_get(&data->closed_places, place_key(scratch, group->worst)) &&
            !ledger_has_retired(&data->ledger, group->worst->suite, group->worst->platform, run->date);
        row->in_nightly |= !run->trial;
        if (!group->lead || !status_is_fine(group->worst->status)) {
            add_gap(data, &gaps, row, group->worst, run->trial);
            LIST_PUSH(data->arena, &row->baseless_runs, data->runs.count);
            continue;
        }
        if (!run->trial)
            offer_as_base(data, row, run);
        LIST_PUSH(data->arena, &row->baseless_runs, data->runs.count);
        const struct unit_key *unit = group->outcome ? &group->outcome->unit : NULL;
        EACH (line, &group->measured) {
            const bool gated = policy_gates(data->policy, unit, (*line)->metric, *line == group->lead);
            json_put_count(&values, row->number);
            json_put_count(&values, measure_number(data, scratch, *line, gated));
            json_put_rounded(&values, (*line)->value);
        }
    }
    text_add(&out, arena_printf(scratch, "{\"values\":[%s],\"gaps\":[%s]}", text_string(&values),
                                text_string(&gaps)));
    site_folder_write(data->site, arena_printf(scratch, "runs/%zu", data->runs.count), &out);
    return has_news;
}

static void keep_as_latest(struct site_data *data, const struct run_index *index,
                           const struct run_info *run) {
    LIST_PUSH(data->arena, &data->latest, *index->record);
    EACH (group, index) {
        const char *place = place_key(data->arena, (*group)->worst);
        if (!index->record->run.partial)
            map_add(&data->closed_places, place, "");
        map_add(&data->newest_runs, place, &run->date);
    }
}

static const char *suite_of(const struct row *row) {
    return row->suite;
}

static const char *platform_of(const struct row *row) {
    return row->platform;
}

static const char *names_in(struct arena *arena, const struct run_index *index,
                            const char *(*name_of)(const struct row *)) {
    struct pairs sorted = {0};
    struct strings names = {0};
    EACH (group, index)
        if (name_of((*group)->worst))
            pairs_set(arena, &sorted, name_of((*group)->worst), "");
    EACH (name, &sorted)
        LIST_PUSH(arena, &names, name->key);
    return text_shorten(arena, strings_join(arena, &names, ", "), LONGEST_NAME_LIST);
}

static void note_version(struct arena *arena, struct pairs *versions, const char *name, const char *value) {
    if (value && !pairs_get(versions, name))
        pairs_set(arena, versions, arena_copy(arena, name), arena_copy(arena, value));
}

static struct map versions_in(struct arena *arena, const struct record *record) {
    struct map by_platform = {.arena = arena};
    EACH (job, &record->jobs) {
        if (!job->platform || (!job->host.driver && !job->versions.count))
            continue;
        if (!map_get(&by_platform, job->platform))
            map_add(&by_platform, arena_copy(arena, job->platform), ARENA_NEW(arena, struct pairs));
        struct pairs *versions = map_get(&by_platform, job->platform);
        note_version(arena, versions, "driver", job->host.driver);
        EACH (version, &job->versions)
            note_version(arena, versions, version->key, version->value);
    }
    return by_platform;
}

static bool visit(void *context, const struct record *record, struct arena *memory) {
    struct site_data *data = context;
    struct arena scratch = {0};
    struct record placed = without_lone_nodes(memory, record);
    struct run_index index = run_index_of(&scratch, &placed);
    const struct run_info *run = run_keep(data->arena, &data->timeline.keeper, &record->run);
    if (write_run(data, &scratch, &index)) {
        keep_as_latest(data, &index, run);
        arena_take(data->arena, memory);
    }
    if (!record->run.trial)
        timeline_add(&data->timeline, &index, NULL);
    capacity_add(&data->capacity, record, data->runs.count);
    map_add(&data->run_numbers, run_key(data->arena, &record->run), boxed(data->arena, data->runs.count));
    LIST_PUSH(data->arena, &data->runs,
              (struct listed_run){run, arena_copy(data->arena, names_in(&scratch, &index, suite_of)),
                                  arena_copy(data->arena, names_in(&scratch, &index, platform_of)),
                                  .conclusion = pull_file_write(data->site, &placed, data->runs.count),
                                  .versions = versions_in(data->arena, record)});
    arena_free(&scratch);
    return !data->site->failed;
}

size_t site_run_number(const struct site_data *data, const struct run_info *run) {
    struct arena scratch = {0};
    const size_t *number = map_get(&data->run_numbers, run_key(&scratch, run));
    arena_free(&scratch);
    return *number;
}

const struct listed_run *site_run_at(const struct site_data *data, const struct run_mark *mark) {
    struct arena scratch = {0};
    const struct run_info run = {.id = mark->id, .commit = mark->commit};
    const size_t *number = map_get(&data->run_numbers, run_key(&scratch, &run));
    arena_free(&scratch);
    return number ? &data->runs.items[*number] : NULL;
}

json_t *site_run_json(const struct listed_run *listed) {
    struct arena scratch = {0};
    const struct run_info *run = listed->info;
    const struct pair texts[] = {{"key", run_key(&scratch, run)}, {"id", run->id},
                                 {"commit", run->commit},         {"branch", run->branch},
                                 {"event", run->event},           {"url", run->url},
                                 {"suites", listed->suites},      {"platforms", listed->platforms},
                                 {"discarded", run->discarded},   {"verdict", listed->conclusion}};
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i].value)
            json_object_set_new(object, texts[i].key, json_of_text(texts[i].value));
    json_object_set_new(object, "date", json_integer(run->undated ? 0 : run->date));
    if (listed->base)
        json_object_set_new(object, "base", json_integer((json_int_t)listed->base));
    if (run->pull_request)
        json_object_set_new(object, "pullRequest", json_integer(run->pull_request));
    if (run->trial)
        json_object_set_new(object, "trial", json_true());
    if (run->dirty)
        json_object_set_new(object, "dirty", json_true());
    if (run->partial)
        json_object_set_new(object, "partial", json_true());
    arena_free(&scratch);
    return object;
}

json_t *site_row_json(const struct row *row) {
    json_t *params = json_array();
    EACH (param, &row->params)
        json_array_append_new(params,
                              json_pack("[oo]", json_of_text(param->key), json_of_text(param->value)));
    return json_pack("[ooooo]", json_of_text(row->suite), json_of_text(row->platform),
                     json_of_text(row->node), json_of_text(row->name), params);
}

json_t *site_gap_json(size_t number, enum status status, const char *reason) {
    return json_pack("[iso]", (int)number, status_names[status], json_of_text(reason));
}

static void write_lists(const struct site_data *data) {
    struct arena scratch = {0};
    struct text runs = {.arena = &scratch}, catalogue = {.arena = &scratch};
    text_add(&runs, "[");
    EACH (run, &data->runs)
        json_put(&runs, site_run_json(run));
    text_add(&runs, "]");
    site_folder_write(data->site, "runs", &runs);
    text_add(&catalogue,
             arena_printf(&scratch, "{\"measures\":[%s],\"rows\":[", text_string(&data->measures)));
    EACH (row, &data->rows)
        json_put(&catalogue,
                 json_pack("[so]", (*row)->in_nightly ? (*row)->key : "", site_row_json(&(*row)->name)));
    text_add(&catalogue, "]}");
    site_folder_write(data->site, "catalogue", &catalogue);
    arena_free(&scratch);
}

int site_data_read(struct arena *arena, struct site_data *data, struct site_folder *site,
                   const struct store_address *store, const struct policy *policy, struct error *err) {
    *data = (struct site_data){
        .arena = arena, .site = site, .policy = policy, .timeline.arena = arena, .measures.arena = arena};
    data->rows_by_key.arena = data->run_numbers.arena = data->measure_numbers.arena =
        data->closed_places.arena = data->newest_runs.arena = arena;
    data->capacity = (struct capacity){.by_name.arena = arena, .durations.by_id.arena = arena};
    const struct store_query query = {STORE_WITH_ROWS, STORE_ALL_MONTHS, true, .ledger = &data->ledger,
                                      .ledger_arena = arena};
    if (store_read(store, &query, visit, data, err))
        return -1;
    timeline_reverse(&data->timeline);
    /* Older runs still link to the page of a former name. */
    const struct series_list all = series_across_renames(arena, &data->timeline, FORMER_NAMES_KEPT);
    EACH (series, &all) {
        struct known_row *row = known_row(data, arena, &(*series)->name);
        LIST_PUSH(arena, &row->metrics, *series);
    }
    write_lists(data);
    return 0;
}
