#include "results/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/map.h"

/* A write survives our own death at once. Syncing guards against the host's, and is rationed so that it does
 * not dominate a suite of very short units. */
#define SYNC_INTERVAL 0.1

static const struct format journal_format = {"kernlap-journal", 1};

struct header {
    int version;
    const char *plan, *run;
    struct job job;
};

#define RECORD header
static const struct field header_fields[] = {
    FIELD("plan", TEXT, REQUIRED, plan),
    FIELD("run", TEXT, REQUIRED, run),
    FIELD_OF("job", OBJECT, REQUIRED, job, &job_schema),
};
static const struct schema header_schema = SCHEMA(header_fields);
static const struct field owner_fields[] = {FIELD("plan", TEXT, OPTIONAL, plan),
                                            FIELD("version", COUNT, OPTIONAL, version)};
static const struct schema owner_schema = SCHEMA(owner_fields);
#undef RECORD

/* "start", then a "row" for each result, then "end"; and "finish" once. Readers pass over other events. */
struct event {
    const char *name;
    double elapsed;
    struct attempt attempt;
    int row_count;
    struct row row;
    const char *stopped;
    struct pairs versions;
};

#define RECORD event
#define EVENT_FIELDS FIELD("event", TEXT, REQUIRED, name), FIELD("elapsed", SECONDS, OPTIONAL, elapsed)
static const struct field attempt_event_fields[] = {
    EVENT_FIELDS,
    FIELD_OF("", INLINE, ALWAYS, attempt, &attempt_schema),
    FIELD("row_count", COUNT, OPTIONAL, row_count),
};
static const struct field row_event_fields[] = {
    EVENT_FIELDS,
    FIELD_OF("", INLINE, ALWAYS, row, &row_schema),
    FIELD("min", NUMBER, OPTIONAL, row.min),
    FIELD("max", NUMBER, OPTIONAL, row.max),
};
static const struct field plain_event_fields[] = {EVENT_FIELDS, FIELD("stopped", TEXT, OPTIONAL, stopped),
                                                  FIELD("versions", PAIRS, OPTIONAL, versions)};
static const struct schema attempt_event = SCHEMA(attempt_event_fields);
static const struct schema row_event = SCHEMA(row_event_fields);
static const struct schema plain_event = SCHEMA(plain_event_fields);

enum urgency { SYNC_NEVER, SYNC_IF_DUE, SYNC_NOW };

/* Frees the text's arena. */
static int append(struct journal_writer *journal, struct text *lines, enum urgency urgency,
                  struct error *err) {
    struct stat file;
    int result = file_write_all(journal->fd, lines->bytes, lines->length);
    if (result == 0 && (urgency == SYNC_NOW ||
                        (urgency == SYNC_IF_DUE && clock_seconds() - journal->synced > SYNC_INTERVAL))) {
        result = fdatasync(journal->fd) && errno != EINVAL ? -1 : 0;
        journal->synced = clock_seconds();
    }
    if (result)
        result = fail_system(err, "%s: cannot write: %s", journal->path, strerror(errno));
    else if (fstat(journal->fd, &file) == 0 && file.st_nlink == 0)
        result = fail_system(err, "%s: a command deleted it; keep --out where the suite does not clean",
                             journal->path);
    arena_free(lines->arena);
    return result;
}

int journal_create(struct arena *arena, struct journal_writer *journal, const char *results,
                   const struct plan *plan, const struct job *job, struct error *err) {
    *journal = (struct journal_writer){.fd = -1, .opened = clock_seconds()};
    journal->folder =
        path_join(arena, results, arena_printf(arena, "%s-%s", text_slug(arena, job->shard, 120), job->id));
    journal->path = path_join(arena, journal->folder, JOURNAL_NAME);
    if (folder_make(journal->folder, err))
        return -1;
    journal->fd = open(journal->path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (journal->fd < 0)
        return fail_system(err, "%s: cannot write: %s", journal->path, strerror(errno));
    folder_sync(journal->folder);
    folder_sync(results);
    struct text line = {.arena = &(struct arena){0}};
    codec_write(&line, &journal_format, &header_schema,
                &(struct header){.plan = plan->id, .run = plan->run.id, .job = *job}, ONE_LINE);
    return append(journal, &line, SYNC_NOW, err);
}

int journal_start(struct journal_writer *journal, const struct attempt *attempt, struct error *err) {
    /* It is written as what it will turn out to be if no "end" follows. */
    struct event event = {.name = "start", .elapsed = clock_seconds() - journal->opened, .attempt = *attempt};
    event.attempt.ending = STATUS_MISSING;
    event.attempt.interrupted = true;
    struct text line = {.arena = &(struct arena){0}};
    codec_write(&line, NULL, &attempt_event, &event, ONE_LINE);
    return append(journal, &line, SYNC_NEVER, err);
}

int journal_end(struct journal_writer *journal, const struct attempt *attempt, struct error *err) {
    struct text lines = {.arena = &(struct arena){0}};
    EACH (row, &attempt->rows)
        codec_write(&lines, NULL, &row_event, &(struct event){.name = "row", .row = *row}, ONE_LINE);
    struct event event = {.name = "end",
                          .elapsed = clock_seconds() - journal->opened,
                          .attempt = *attempt,
                          .row_count = (int)attempt->rows.count};
    codec_write(&lines, NULL, &attempt_event, &event, ONE_LINE);
    return append(journal, &lines, SYNC_IF_DUE, err);
}

int journal_versions(struct journal_writer *journal, const struct pairs *versions, struct error *err) {
    struct event event = {
        .name = "versions", .elapsed = clock_seconds() - journal->opened, .versions = *versions};
    struct text line = {.arena = &(struct arena){0}};
    codec_write(&line, NULL, &plain_event, &event, ONE_LINE);
    return append(journal, &line, SYNC_NEVER, err);
}

int journal_finish(struct journal_writer *journal, const char *stopped, struct error *err) {
    struct event event = {.name = "finish", .elapsed = clock_seconds() - journal->opened, .stopped = stopped};
    struct text line = {.arena = &(struct arena){0}};
    codec_write(&line, NULL, &plain_event, &event, ONE_LINE);
    return append(journal, &line, SYNC_NOW, err);
}

void journal_close(struct journal_writer *journal) {
    if (journal->fd >= 0)
        close(journal->fd);
    journal->fd = -1;
}

struct reader {
    struct arena *arena;
    struct journal *journal;
    const char *plan_id;
    struct rows rows;  /* since the last "start" */
    struct map starts; /* by unit: where its last "start" is among the attempts */
    const char *damage;
};

static void note_damage(struct reader *reader, const struct line *line, const struct error *err) {
    if (line->whole && !reader->damage) /* a torn last line is only what a kill leaves */
        reader->damage = arena_printf(reader->arena, "%zu: %s", line->number, err->message);
}

static int take_header(struct reader *reader, const struct line *line, struct error *err) {
    struct header header = {0};
    if (codec_read(reader->arena, NULL, &owner_schema, &header, line->bytes, line->length, err)) {
        note_damage(reader, line, err);
        return 1;
    }
    reader->journal->plan = header.plan;
    if (header.plan && reader->plan_id && !text_equal(header.plan, reader->plan_id))
        return 1;
    if (codec_read(reader->arena, &journal_format, &header_schema, &header, line->bytes, line->length, err)) {
        note_damage(reader, line, err);
        reader->journal->plan = NULL;
        return header.version > journal_format.version ? -1 : 1;
    }
    reader->journal->run = header.run;
    reader->journal->job = header.job;
    return 0;
}

static int take_end(struct reader *reader, struct event *event, struct error *err) {
    struct journal *journal = reader->journal;
    event->attempt.rows = reader->rows;
    reader->rows = (struct rows){0};
    if (event->attempt.rows.count != (size_t)event->row_count)
        return fail_input(err, "%d rows should stand before this line", event->row_count);
    /* With --spread, other GPUs' attempts stand between a start and its end. */
    const size_t *place = map_get(&reader->starts, event->attempt.unit);
    struct attempt *started = place ? &journal->attempts.items[*place] : NULL;
    if (started && started->ending == STATUS_MISSING && started->date == event->attempt.date)
        *started = event->attempt;
    else
        LIST_PUSH(reader->arena, &journal->attempts, event->attempt);
    return 0;
}

static int take_event(struct reader *reader, const struct line *line, struct error *err) {
    struct journal *journal = reader->journal;
    struct event event = {0};
    if (codec_read(reader->arena, NULL, &plain_event, &event, line->bytes, line->length, err))
        return -1;
    bool start = text_equal(event.name, "start"), end = text_equal(event.name, "end");
    bool row = text_equal(event.name, "row");
    if ((start || end || row) && codec_read(reader->arena, NULL, row ? &row_event : &attempt_event, &event,
                                            line->bytes, line->length, err))
        return -1;
    if (event.elapsed > journal->job.seconds)
        journal->job.seconds = event.elapsed;
    if (start) {
        reader->rows = (struct rows){0};
        map_add(&reader->starts, event.attempt.unit, ARENA_NEW(reader->arena, size_t));
        *(size_t *)map_get(&reader->starts, event.attempt.unit) = journal->attempts.count;
        LIST_PUSH(reader->arena, &journal->attempts, event.attempt);
    } else if (row) {
        if (!event.row.name)
            return fail_input(err, "\"row\" is missing");
        LIST_PUSH(reader->arena, &reader->rows, event.row);
    } else if (end) {
        return take_end(reader, &event, err);
    } else if (text_equal(event.name, "versions")) {
        journal->job.versions = event.versions;
    } else if (text_equal(event.name, "finish")) {
        journal->job.stopped = event.stopped;
    }
    return 0;
}

static int take_line(void *context, const struct line *line, struct error *err) {
    struct reader *reader = context;
    if (!reader->journal->plan)
        return take_header(reader, line, err);
    if (take_event(reader, line, err))
        note_damage(reader, line, err);
    return 0;
}

int journal_read(struct arena *arena, struct journal *journal, const char *path, const char *plan_id,
                 struct strings *warnings, struct error *err) {
    *journal = (struct journal){.folder = path_folder(arena, path)};
    struct reader reader = {.arena = arena, .journal = journal, .plan_id = plan_id, .starts.arena = arena};
    if (lines_of_regular_file(path, take_line, &reader, err))
        return -1;
    if (reader.damage)
        LIST_PUSH(arena, warnings,
                  arena_printf(arena, "%s:%s; the damaged part is passed over", path, reader.damage));
    return 0;
}
