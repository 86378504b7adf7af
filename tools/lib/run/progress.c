#include "run/progress.h"

#include "base/clock.h"
#include "base/program.h"
#include "base/quantity.h"

enum { SHOWN_ROWS = 4, SHOWN_LINE_BYTES = 400 };

static double *estimates_left(struct progress *progress, const struct unit *unit) {
    return unit->estimate_source == ESTIMATE_DECLARED ? &progress->declared_left : &progress->measured_left;
}

struct progress progress_begin(const struct agenda *agenda, const struct job *job, double deadline) {
    struct arena scratch = {0};
    struct progress progress = {.total = agenda->count, .deadline = deadline};
    EACH (task, agenda)
        *estimates_left(&progress, task->unit) += task->unit->estimate_seconds;
    say("shard %s: %zu unit%s to run on %s (%s%s%s), deadline in %s", job->shard, agenda->count,
        plural(agenda->count), job->host.name, job->host.device ? job->host.device : "device unknown",
        job->host.driver ? ", driver " : "", job->host.driver ? job->host.driver : "",
        duration_text(&scratch, job->deadline_seconds));
    if (agenda->succeeded)
        say("resuming: %zu unit%s of this run already succeeded", agenda->succeeded,
            plural(agenda->succeeded));
    arena_free(&scratch);
    return progress;
}

static const char *retry_note(struct arena *arena, const struct unit *unit, int retry) {
    return retry ? arena_printf(arena, ", retry %d of %d", retry, unit->retries) : "";
}

void progress_task_starts(const struct progress *progress, const struct task *task, int retry) {
    struct arena scratch = {0};
    double pace = progress->declared_done > 0 ? progress->declared_took / progress->declared_done : 1;
    double left = progress->measured_left + pace * progress->declared_left;
    double allowed = progress->deadline - clock_seconds();
    say("[%zu/%zu] %s%s (about %s left%s)", progress->done + 1, progress->total,
        unit_label(&scratch, &task->unit->key), retry_note(&scratch, task->unit, retry),
        duration_text(&scratch, left),
        left > allowed
            ? arena_printf(&scratch, ", but the deadline is in %s", duration_text(&scratch, allowed))
            : "");
    arena_free(&scratch);
}

void progress_round_starts(const struct progress *progress, int round, int most, size_t open) {
    struct arena scratch = {0};
    say("round %d of at most %d: %zu unit%s undecided; the deadline is in %s", round, most, open,
        plural(open), duration_text(&scratch, progress->deadline - clock_seconds()));
    arena_free(&scratch);
}

void progress_side_starts(const struct unit *unit, enum side side, int retry) {
    struct arena scratch = {0};
    say("[%s] %s%s", side_names[side], unit_label(&scratch, &unit->key), retry_note(&scratch, unit, retry));
    arena_free(&scratch);
}

/* The first metric of the first few rows. */
static const char *headline(struct arena *arena, const struct rows *rows) {
    struct strings names = {0}, parts = {0};
    EACH (row, rows) {
        if (!row->value.known || strings_contain(&names, row->name))
            continue;
        if (names.count == SHOWN_ROWS) {
            LIST_PUSH(arena, &parts, "...");
            break;
        }
        LIST_PUSH(arena, &names, row->name);
        LIST_PUSH(arena, &parts, arena_printf(arena, "%s %.4g %s", row->name, row->value.value, row->unit));
    }
    return strings_join(arena, &parts, ", ");
}

void progress_attempt_ended(const struct attempt *attempt, struct explained_status ending,
                            const struct step *step) {
    struct arena scratch = {0};
    say("  %s in %s: %s", status_names[ending.status], duration_text(&scratch, attempt->seconds),
        ending.reason ? ending.reason : headline(&scratch, &attempt->rows));
    if (!status_is_fine(ending.status))
        progress_show_tail(step);
    arena_free(&scratch);
}

void progress_task_ended(struct progress *progress, const struct task *task, double seconds) {
    progress->done++;
    *estimates_left(progress, task->unit) -= task->unit->estimate_seconds;
    if (task->unit->estimate_source == ESTIMATE_DECLARED && task->result.status == STATUS_OK) {
        progress->declared_done += task->unit->estimate_seconds;
        progress->declared_took += seconds;
    }
}

void progress_show_tail(const struct step *step) {
    struct arena scratch = {0};
    if (step->tail.count)
        say("  the end of %s:", step->log_path);
    EACH (line, &step->tail)
        say("  | %s", text_shorten(&scratch, *line, SHOWN_LINE_BYTES));
    arena_free(&scratch);
}

void progress_finish(const struct agenda *agenda, double seconds, const char *folder) {
    struct arena scratch = {0};
    size_t counts[STATUS_COUNT] = {[STATUS_OK] = agenda->succeeded, [STATUS_SKIPPED] = agenda->skipped};
    EACH (task, agenda)
        counts[task->result.status]++;
    say("shard %s: %s, in %s; recorded in %s", agenda->shard.id, status_tally(&scratch, counts),
        duration_text(&scratch, seconds), folder);
    arena_free(&scratch);
}
