#include "site/incident_files.h"

#include "notify/wording.h"

enum { STORIES_IN_INDEX = 10, ROWS_IN_INDEX = 3, LONGEST_TEXT = 500, LONGEST_WAIVERS = 60000 };

struct story_writer {
    struct arena *arena;
    const struct site_data *data;
    struct map cells_by_incident;
};

static json_t *short_text_json(struct arena *arena, const char *text) {
    return json_of_text(text ? text_shorten(arena, text, LONGEST_TEXT) : NULL);
}

/* The ledger may remember a run that has been pruned. */
static json_t *mark_json(const struct site_data *data, const struct run_mark *mark) {
    const struct listed_run *listed = site_run_at(data, mark);
    const struct run_info pruned = {.id = mark->id, .date = mark->date, .commit = mark->commit};
    if (!mark->id)
        return json_null();
    return site_run_json(listed ? listed
                                : &(struct listed_run){.info = &pruned, .suites = "", .platforms = ""});
}

/* A culprit's own size, as one incident may have several. Otherwise what the gate says of it now, as a drift
 * may have gone on since it was recorded. */
static struct number size_of(const struct story_writer *writer, const struct casualty *casualty) {
    const struct incident *incident = casualty->incident;
    const struct overview_cell *cell = map_get(&writer->cells_by_incident, incident->id);
    if (casualty->culprit && casualty->culprit->paired.change.known)
        return casualty->culprit->paired.change;
    if (cell && cell->finding.verdict == VERDICT_SLOWER)
        return cell->finding.change;
    return (struct number){incident->after.value / incident->before.value - 1,
                           incident->before.known && incident->after.known};
}

static json_t *casualty_json(const struct story_writer *writer, const struct casualty *casualty) {
    const struct incident *incident = casualty->incident;
    const struct overview_cell *cell = map_get(&writer->cells_by_incident, incident->id);
    const struct outcome *outcome = cell ? cell->finding.outcome : NULL;
    /* A unit that broke is named after its variant, which need not be a row. */
    struct row row = incident->series;
    row.name = incident->rows.count ? incident->rows.items[0] : row.name;
    const struct known_row *known = map_get(&writer->data->rows_by_key, row_key(writer->arena, &row));
    return json_pack("{sosssosososo}", "id", json_of_text(incident->id), "key",
                     known && known->in_nightly ? known->key : "", "name", site_row_json(&incident->series),
                     "metric", json_of_text(incident->series.metric), "change",
                     json_of_rounded(size_of(writer, casualty)), "job",
                     json_of_text(outcome ? outcome->shard : NULL));
}

/* Of the casualties, the one that began first, and its story with it. */
static const struct incident *first_incident(const struct story *story) {
    const struct incident *first = story->items[0].incident;
    EACH (casualty, story)
        if (casualty->incident->since.date < first->since.date)
            first = casualty->incident;
    return first;
}

static struct commit_range commits_of(const struct story *story) {
    const struct incident *first = first_incident(story);
    if (story->culprit)
        return (struct commit_range){story->culprit->commits.count > 1 ? story->culprit->parent : NULL,
                                     culprit_commit(story->culprit)};
    if (first->kind == INCIDENT_SHIFT)
        return (struct commit_range){0};
    return first->evidence.left.good ? first->evidence.left
                                     : (struct commit_range){first->last_good.commit, first->since.commit};
}

static json_t *summary_json(const struct story_writer *writer, const struct story *story, size_t most_rows) {
    static const enum verdict verdicts[] = {[INCIDENT_SLOWDOWN] = VERDICT_SLOWER,
                                            [INCIDENT_SHIFT] = VERDICT_SHIFTED,
                                            [INCIDENT_BROKEN] = VERDICT_BROKEN};
    const struct incident *worst = story->items[0].incident;
    const struct commit_range commits = commits_of(story);
    json_t *rows = json_array();
    for (size_t i = 0; i < story->count && i < most_rows; i++)
        json_array_append_new(rows, casualty_json(writer, &story->items[i]));
    json_t *summary = json_pack("{sssbsisosb}", "verdict", verdict_names[verdicts[worst->kind]], "open",
                                !story_is_over(story), "rowCount", (int)story->count, "rows", rows, "gradual",
                                worst->gradual);
    json_object_set_new(summary, "state",
                        json_of_text(story_is_over(story) ? story_outcome(writer->arena, story) : "open"));
    json_object_set_new(summary, "since", mark_json(writer->data, &first_incident(story)->since));
    json_object_set_new(summary, "good", json_of_text(commits.good));
    json_object_set_new(summary, "bad", json_of_text(commits.bad));
    json_object_set_new(summary, "traced", json_boolean(story->culprit));
    json_object_set_new(summary, "subject",
                        short_text_json(writer->arena, story->culprit ? story->culprit->subject : NULL));
    json_object_set_new(summary, "reason", short_text_json(writer->arena, worst->reason));
    return summary;
}

static json_t *paired_json(const struct paired_change *paired) {
    return json_pack("{sosososi}", "change", json_of_rounded(paired->change), "low",
                     json_of_rounded(paired->low), "high", json_of_rounded(paired->high), "pairs",
                     paired->pairs);
}

static json_t *culprit_json(const struct story *story) {
    const struct culprit *culprit = story->culprit;
    if (!culprit)
        return json_null();
    const struct credit credit = story_credit(story);
    return json_pack("{sososisosiso}", "author", json_of_text(culprit->author), "handle",
                     json_of_text(credit.handle), "pullRequest", credit.pull_request, "files",
                     json_of_strings(&culprit->files), "fileCount", culprit->file_count, "reproduce",
                     json_of_text(culprit->reproduce));
}

static json_t *evidence_json(const struct story_writer *writer, const struct casualty *casualty) {
    struct arena *arena = writer->arena;
    const struct incident *incident = casualty->incident;
    const struct evidence *evidence = &incident->evidence;
    json_t *steps = json_array(), *unfit = json_array(), *kernels = json_array();
    EACH (step, &evidence->steps)
        json_array_append_new(steps, json_pack("[oobo]", json_of_text(step->base), json_of_text(step->head),
                                               step->is_test, paired_json(&step->result)));
    EACH (commit, &evidence->unfit)
        json_array_append_new(
            unfit, json_pack("[oo]", json_of_text(commit->commit), short_text_json(arena, commit->reason)));
    if (casualty->culprit)
        EACH (kernel, &casualty->culprit->kernels)
            json_array_append_new(kernels, json_pack("[ooo]", short_text_json(arena, kernel->name),
                                                     json_of_number(kernel->base_us),
                                                     json_of_number(kernel->head_us)));
    json_t *object = json_pack("{sssososo}", "state", standing_words[casualty->standing], "steps", steps,
                               "unfit", unfit, "kernels", kernels);
    json_object_set_new(object, "paired",
                        paired_json(casualty->culprit ? &casualty->culprit->paired : &evidence->paired));
    /* The levels between several culprits are not known. */
    const struct number size = size_of(writer, casualty);
    const struct number before = {incident->before.value,
                                  incident->before.known && evidence->culprits.count <= 1};
    const struct number after = {before.value * (1 + size.value), true};
    json_object_set_new(object, "before", json_of_rounded(before));
    json_object_set_new(object, "after", json_of_rounded(size.known ? after : incident->after));
    json_object_set_new(object, "unit", json_of_text(incident->series.unit));
    json_object_set_new(object, "reason", short_text_json(arena, incident->reason));
    json_object_set_new(object, "ruling", json_of_text(evidence_ruling_text(arena, evidence)));
    json_object_set_new(object, "search", json_of_text(evidence_search_text(arena, evidence)));
    return object;
}

static struct pairs versions_at(const struct site_data *data, const struct run_mark *mark,
                                const char *platform) {
    const struct listed_run *run = site_run_at(data, mark);
    const struct pairs *versions = run && platform ? map_get(&run->versions, platform) : NULL;
    return versions ? *versions : (struct pairs){0};
}

/* For each platform, in the runs on either side of the start. */
static json_t *versions_json(const struct story_writer *writer, const struct story *story) {
    struct map seen = {.arena = writer->arena};
    json_t *lines = json_array();
    EACH (casualty, story) {
        const struct incident *incident = casualty->incident;
        const char *platform = incident->series.platform;
        if (!platform || !map_add(&seen, platform, incident))
            continue;
        const struct pairs before = versions_at(writer->data, &incident->last_good, platform);
        const struct pairs after = versions_at(writer->data, &incident->since, platform);
        struct pairs names = {0};
        pairs_set_all(writer->arena, &names, &before);
        pairs_set_all(writer->arena, &names, &after);
        EACH (name, &names)
            json_array_append_new(lines, json_pack("[oooo]", json_of_text(platform), json_of_text(name->key),
                                                   json_of_text(pairs_get(&before, name->key)),
                                                   json_of_text(pairs_get(&after, name->key))));
    }
    return lines;
}

static void write_story(const struct story_writer *writer, const struct story *story, size_t number) {
    struct arena *arena = writer->arena;
    const struct waiver_offer offer = story_waivers(arena, story, LONGEST_WAIVERS);
    const struct kept_issue *issue = &story->notice->issue;
    struct text out = {.arena = arena};
    json_t *evidence = json_array();
    EACH (casualty, story)
        json_array_append_new(evidence, evidence_json(writer, casualty));
    json_t *file = json_pack("{sososo}", "culprit", culprit_json(story), "evidence", evidence, "versions",
                             versions_json(writer, story));
    json_object_set_new(file, "lastGood", mark_json(writer->data, &first_incident(story)->last_good));
    json_object_set_new(file, "issue", json_pack("[io]", issue->number, json_of_text(issue->url)));
    json_object_set_new(file, "waivers", json_of_text(offer.yaml));
    json_object_set_new(file, "waiversAreBroad", json_boolean(offer.is_broad));
    json_put(&out, file);
    site_folder_write(writer->data->site, arena_printf(arena, "incidents/%zu", number), &out);
}

/* Open ones come first, and then the newest. Of one night's, a break comes first, and then the worst. */
static int compare_stories(const void *left, const void *right) {
    const struct story *a = left, *b = right;
    int order = COMPARE(story_is_over(a), story_is_over(b));
    order = order ? order : COMPARE(first_incident(b)->since.date, first_incident(a)->since.date);
    order = order ? order
                  : COMPARE(b->items->incident->kind == INCIDENT_BROKEN,
                            a->items->incident->kind == INCIDENT_BROKEN);
    order = order ? order : COMPARE(b->items->loss, a->items->loss);
    return order ? order : text_compare(a->notice->id, b->notice->id);
}

void incident_files_write(const struct site_data *data, const struct overview_cells *cells, json_t *index) {
    struct arena *arena = data->arena;
    struct story_writer writer = {.data = data, .cells_by_incident.arena = arena};
    EACH (cell, cells)
        if (cell->finding.incident)
            map_add(&writer.cells_by_incident, cell->finding.incident, cell);
    struct stories stories = stories_of_all(arena, &cells->ledger, &data->newest_runs);
    LIST_SORT(&stories, compare_stories);

    struct text list = {.arena = arena};
    json_t *newest = json_array();
    json_int_t open_count = 0;
    text_add(&list, "[");
    EACH (story, &stories) {
        struct arena scratch = {0};
        writer.arena = &scratch;
        write_story(&writer, story, (size_t)(story - stories.items));
        json_put(&list, summary_json(&writer, story, story->count));
        if (!story_is_over(story) && open_count++ < STORIES_IN_INDEX)
            json_array_append_new(newest, summary_json(&writer, story, ROWS_IN_INDEX));
        arena_free(&scratch);
    }
    text_add(&list, "]");
    site_folder_write(data->site, "incidents", &list);
    json_object_set_new(index, "stories", newest);
    json_object_set_new(index, "openStoryCount", json_integer(open_count));
}
