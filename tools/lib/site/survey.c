#include "site/survey.h"

#include "base/hash.h"
#include "gate/run_file.h"
#include "model/record_files.h"
#include "site/json_out.h"

enum { LONGEST_REASON = 500, LONGEST_NAME_LIST = 60 };

static size_t *boxed(struct arena *arena, size_t number) {
    size_t *box = ARENA_NEW(arena, size_t);
    *box = number;
    return box;
}

static struct known_row *known_row(struct survey *survey, struct arena *scratch, const struct row *row) {
    struct known_row *known = map_get(&survey->rows_by_key, row_key(scratch, row));
    if (known)
        return known;
    struct row name = {.suite = row->suite,
                       .platform = row->platform,
                       .node = row->node,
                       .name = row->name,
                       .params = row->params};
    known = ARENA_NEW(survey->arena, struct known_row);
    *known = (struct known_row){.name = row_keep(survey->arena, &survey->timeline.keeper, &name),
                                .key = row_key(survey->arena, row),
                                .number = survey->rows.count};
    map_add(&survey->rows_by_key, known->key, known);
    LIST_PUSH(survey->arena, &survey->rows, known);
    return known;
}

static size_t measure_number(struct survey *survey, struct arena *scratch, const struct row *line) {
    const char *const parts[] = {line->metric, line->unit, direction_names[line->better], line->device,
                                 line->revision};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_add(hash, parts[i]);
    const size_t *known = map_get(&survey->measure_numbers, hash_text(scratch, hash));
    if (known)
        return *known;
    size_t number = survey->measure_numbers.count;
    map_add(&survey->measure_numbers, hash_text(survey->arena, hash), boxed(survey->arena, number));
    json_open(&survey->measures, '[');
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_text(&survey->measures, parts[i]);
    json_number(&survey->measures, line->unit ? unit_seconds(line->unit) : 0);
    json_close(&survey->measures, ']');
    return number;
}

static void add_gap(struct survey *survey, struct text *gaps, struct known_row *row, const struct row *line,
                    bool trial) {
    struct row told = {.reason =
                           line->reason ? text_shorten(gaps->arena, line->reason, LONGEST_REASON) : NULL};
    json_open(gaps, '[');
    json_count(gaps, (int64_t)row->number);
    json_text(gaps, status_names[line->status]);
    json_text(gaps, told.reason);
    json_close(gaps, ']');
    if (!trial)
        LIST_PUSH(survey->arena, &row->gaps,
                  (struct gap){survey->runs.count, line->status,
                               row_keep(survey->arena, &survey->timeline.keeper, &told).reason});
}

/* Returns whether the run has the newest word on anything. */
static bool write_run(struct survey *survey, struct arena *scratch, const struct sheet *sheet) {
    const struct run_info *run = &sheet->record->run;
    struct text values = {.arena = scratch}, gaps = {.arena = scratch}, out = {.arena = scratch};
    bool has_news = false;
    EACH (each, sheet) {
        const struct line_group *group = *each;
        struct known_row *row = known_row(survey, scratch, group->gravest);
        has_news |= !run->trial && (!row->in_nightly || !run->partial) &&
                    !map_get(&survey->closed_places, place_key(scratch, group->gravest));
        row->in_nightly |= !run->trial;
        if (!group->lead || !status_is_fine(group->gravest->status)) {
            add_gap(survey, &gaps, row, group->gravest, run->trial);
            continue;
        }
        EACH (line, &group->measured) {
            json_count(&values, (int64_t)row->number);
            json_count(&values, (int64_t)measure_number(survey, scratch, *line));
            json_number(&values, (*line)->value.value);
        }
    }
    text_add(&out, arena_printf(scratch, "{\"values\":[%s],\"gaps\":[%s]}", text_string(&values),
                                text_string(&gaps)));
    site_folder_write(survey->site, arena_printf(scratch, "runs/%zu", survey->runs.count), &out);
    return has_news;
}

static void keep_as_latest(struct survey *survey, const struct sheet *sheet) {
    LIST_PUSH(survey->arena, &survey->latest, record_copy(survey->arena, sheet->record));
    if (!sheet->record->run.partial)
        EACH (group, sheet)
            map_add(&survey->closed_places, place_key(survey->arena, (*group)->gravest), "");
}

static const char *suite_of(const struct row *row) {
    return row->suite;
}

static const char *platform_of(const struct row *row) {
    return row->platform;
}

static const char *names_in(struct arena *arena, const struct sheet *sheet,
                            const char *(*name_of)(const struct row *)) {
    struct pairs sorted = {0};
    struct strings names = {0};
    EACH (group, sheet)
        if (name_of((*group)->gravest))
            pairs_set(arena, &sorted, name_of((*group)->gravest), "");
    EACH (name, &sorted)
        LIST_PUSH(arena, &names, name->key);
    return text_shorten(arena, strings_join(arena, &names, ", "), LONGEST_NAME_LIST);
}

static bool visit(void *context, const struct record *record) {
    struct survey *survey = context;
    struct arena scratch = {0};
    struct record placed = without_lone_nodes(&scratch, record);
    struct sheet sheet = sheet_of(&scratch, &placed);
    if (write_run(survey, &scratch, &sheet))
        keep_as_latest(survey, &sheet);
    if (!record->run.trial) {
        timeline_add(&survey->timeline, &sheet, NULL);
        capacity_add(survey->arena, &survey->capacity, record, survey->runs.count);
    }
    map_add(&survey->run_numbers, run_key(survey->arena, &record->run),
            boxed(survey->arena, survey->runs.count));
    LIST_PUSH(survey->arena, &survey->runs,
              (struct listed_run){run_keep(survey->arena, &survey->timeline.keeper, &record->run),
                                  arena_copy(survey->arena, names_in(&scratch, &sheet, suite_of)),
                                  arena_copy(survey->arena, names_in(&scratch, &sheet, platform_of))});
    arena_free(&scratch);
    return !survey->site->failed;
}

size_t survey_run_number(const struct survey *survey, const struct run_info *run) {
    struct arena scratch = {0};
    const size_t *number = map_get(&survey->run_numbers, run_key(&scratch, run));
    arena_free(&scratch);
    return *number;
}

void json_run(struct text *out, const struct listed_run *listed) {
    const struct run_info *run = listed->info;
    const struct pair texts[] = {{"key", run_key(out->arena, run)},
                                 {"id", run->id},
                                 {"commit", run->commit},
                                 {"branch", run->branch},
                                 {"event", run->event},
                                 {"url", run->url},
                                 {"suites", listed->suites},
                                 {"platforms", listed->platforms}};
    json_open(out, '{');
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i].value) {
            json_key(out, texts[i].key);
            json_text(out, texts[i].value);
        }
    json_key(out, "date");
    json_count(out, run->undated ? 0 : run->date);
    text_add(out, run->trial ? ",\"trial\":true" : "");
    text_add(out, run->dirty ? ",\"dirty\":true" : "");
    text_add(out, run->partial ? ",\"partial\":true" : "");
    json_close(out, '}');
}

static void write_lists(const struct survey *survey) {
    struct arena scratch = {0};
    struct text runs = {.arena = &scratch}, catalogue = {.arena = &scratch};
    json_open(&runs, '[');
    EACH (run, &survey->runs)
        json_run(&runs, run);
    json_close(&runs, ']');
    site_folder_write(survey->site, "runs", &runs);
    text_add(&catalogue,
             arena_printf(&scratch, "{\"measures\":[%s],\"rows\":[", text_string(&survey->measures)));
    EACH (row, &survey->rows) {
        json_open(&catalogue, '[');
        json_text(&catalogue, (*row)->in_nightly ? (*row)->key : NULL);
        json_row_name(&catalogue, &(*row)->name);
        json_close(&catalogue, ']');
    }
    text_add(&catalogue, "]}");
    site_folder_write(survey->site, "catalogue", &catalogue);
    arena_free(&scratch);
}

int survey_store(struct arena *arena, struct survey *survey, struct site_folder *site,
                 const struct store_address *store, struct error *err) {
    *survey = (struct survey){.arena = arena, .site = site, .timeline.arena = arena, .measures.arena = arena};
    survey->rows_by_key.arena = survey->run_numbers.arena = survey->measure_numbers.arena =
        survey->closed_places.arena = arena;
    if (store_read(store, &(struct store_query){STORE_WITH_ROWS, STORE_ALL_MONTHS, true}, visit, survey, err))
        return -1;
    timeline_reverse(&survey->timeline);
    EACH (series, &survey->timeline) {
        struct known_row *row = known_row(survey, arena, &(*series)->name);
        LIST_PUSH(arena, &row->metrics, *series);
    }
    write_lists(survey);
    return 0;
}
