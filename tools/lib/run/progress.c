#include "run/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/program.h"
#include "base/quantity.h"

enum { SHOWN_ROWS = 4, SHOWN_LINE_BYTES = 400 };

/* How this process shows its progress. */
static struct {
    bool brief;
    bool live;             /* on a terminal, where one line is drawn again and again */
    const char *lane;      /* the GPU that this process serves, in a job that spreads */
    char activity[200];    /* what that line says */
    double began, ends;    /* clock_seconds; `ends` is 0 if it is unknown */
    uint64_t last_failure; /* a hash of its unit and its reason */
} display;

void progress_be_brief(void) {
    display.brief = true;
    display.live = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
}

void progress_enter_lane(const char *gpu) {
    display.lane = gpu;
    display.live = false;
}

void progress_erase(void) {
    if (display.live)
        fputs("\r\033[K", stderr);
}

bool progress_redraw(void) {
    if (!display.live)
        return false;
    struct arena scratch = {0};
    struct winsize terminal = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
    double now = clock_seconds();
    const char *left = display.ends > now ? arena_printf(&scratch, ", about %s left",
                                                         duration_text(&scratch, ceil(display.ends - now)))
                                          : "";
    const char *line = arena_printf(&scratch, "%s: %.0fs%s", display.activity, now - display.began, left);
    fprintf(stderr, "\r\033[K%s",
            text_shorten(&scratch, text_printable(&scratch, line),
                         terminal.ws_col > 10 ? terminal.ws_col - 4 : 76));
    arena_free(&scratch);
    return true;
}

static void set_activity(const char *activity) {
    snprintf(display.activity, sizeof display.activity, "%s", activity);
    display.began = clock_seconds();
}

void progress_step_starts(const char *name) {
    say("%s", name);
    set_activity("  running");
}

static double *estimates_left(struct progress *progress, const struct unit *unit) {
    return unit->estimate_source == ESTIMATE_DECLARED ? &progress->declared_left : &progress->measured_left;
}

struct progress progress_begin(const struct agenda *agenda, const struct job *job, double deadline) {
    struct arena scratch = {0};
    struct progress progress = {.total = agenda->count, .deadline = deadline};
    EACH (task, agenda)
        *estimates_left(&progress, task->unit) += task->unit->estimate_seconds;
    if (display.brief)
        say("%zu unit%s to run on %s", agenda->count, plural(agenda->count),
            job->host.device ? job->host.device : job->host.name);
    else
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

/* The tasks' estimates, with the declared ones corrected by how those have fared so far. */
static double seconds_to_come(const struct progress *progress) {
    const double pace = progress->declared_done > 0 ? progress->declared_took / progress->declared_done : 1;
    return progress->measured_left + pace * progress->declared_left;
}

bool progress_has_time_for(const struct progress *progress, const struct task *task, double seconds) {
    /* A paired unit's estimate is of many pairs, and its rounds share out the time themselves. */
    const double of_others =
        task->terms.base ? 0 : fmax(seconds_to_come(progress) - task->unit->estimate_seconds, 0);
    return clock_seconds() + seconds + of_others / fmax((double)progress->lanes, 1) < progress->deadline;
}

static const char *retry_note(struct arena *arena, const struct unit *unit, int retry) {
    return retry ? arena_printf(arena, ", retry %d of %d", retry, unit->retries) : "";
}

void progress_task_starts(const struct progress *progress, const struct task *task, int retry) {
    struct arena scratch = {0};
    double left = seconds_to_come(progress);
    double allowed = progress->deadline - clock_seconds();
    /* Until a unit has been timed, a declared estimate is only a guess. */
    bool is_known = progress->declared_done > 0 || progress->declared_left <= 0;
    display.ends = is_known ? clock_seconds() + left : 0;
    set_activity("  running");
    if (display.lane)
        say("[GPU %s] %s%s", display.lane, unit_label(&scratch, &task->unit->key),
            retry_note(&scratch, task->unit, retry));
    else if (display.brief && (display.live || !is_known))
        say("[%zu/%zu] %s%s", progress->done + 1, progress->total, unit_label(&scratch, &task->unit->key),
            retry_note(&scratch, task->unit, retry));
    else
        say("[%zu/%zu] %s%s (about %s left%s)", progress->done + 1, progress->total,
            unit_label(&scratch, &task->unit->key), retry_note(&scratch, task->unit, retry),
            duration_text(&scratch, left),
            left > allowed
                ? arena_printf(&scratch, ", but the deadline is in %s", duration_text(&scratch, allowed))
                : "");
    arena_free(&scratch);
}

void progress_round_starts(struct progress *progress, struct round_news news) {
    struct arena scratch = {0};
    double now = clock_seconds();
    double per_unit =
        progress->round_units ? (now - progress->round_began) / (double)progress->round_units : 0;
    const int rounds_left = news.planned - news.round + 1;
    display.ends = news.round > 1 && rounds_left > 0 ? now + per_unit * (double)news.open * rounds_left : 0;
    progress->round_began = now;
    progress->round_units = news.open;
    snprintf(progress->round, sizeof progress->round, "%sround %d",
             news.build > 1 ? arena_printf(&scratch, "build %d, ", news.build) : "", news.round);
    /* On a person's own machine the deadline is only a workflow's limit, and says nothing of the wait. */
    if (display.brief && !display.live)
        say("%s: %zu unit%s undecided", progress->round, news.open, plural(news.open));
    else if (!display.live)
        say("%s: %zu unit%s undecided; the deadline is in %s", progress->round, news.open, plural(news.open),
            duration_text(&scratch, progress->deadline - now));
    arena_free(&scratch);
}

void progress_side_starts(const struct progress *progress, const struct unit *unit, enum side side,
                          int retry) {
    struct arena scratch = {0};
    const char *what = arena_printf(&scratch, "[%s] %s%s", side_names[side], unit_label(&scratch, &unit->key),
                                    retry_note(&scratch, unit, retry));
    set_activity(arena_printf(&scratch, "%s, %s", progress->round, what));
    if (!display.brief)
        say("%s", what);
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

/* A bisection makes a broken unit fail again and again, and its log need be shown only once. */
static bool is_another_failure(const struct attempt *attempt, struct explained_status ending) {
    const uint64_t failure =
        hash_add(hash_add(HASH_START, attempt->unit), ending.reason ? ending.reason : "");
    const bool is_new = failure != display.last_failure;
    display.last_failure = failure;
    return is_new;
}

void progress_attempt_ended(const struct attempt *attempt, const char *label, struct explained_status ending,
                            const struct step *step) {
    struct arena scratch = {0};
    if (display.brief && attempt->pair) {
        if (status_is_fine(ending.status))
            return;
        say("%s", display.activity);
    }
    say("  %s%s in %s: %s", display.lane ? arena_printf(&scratch, "[GPU %s] %s: ", display.lane, label) : "",
        status_names[ending.status], duration_text(&scratch, attempt->seconds),
        ending.reason ? ending.reason : headline(&scratch, &attempt->rows));
    if (!status_is_fine(ending.status) && is_another_failure(attempt, ending))
        progress_show_tail(step);
    arena_free(&scratch);
}

void progress_task_ended(struct progress *progress, const struct task *task, double seconds) {
    progress->done++;
    *estimates_left(progress, task->unit) -= task->unit->estimate_seconds;
    if (task->unit->estimate_source == ESTIMATE_DECLARED && task->result.status == STATUS_OK && seconds > 0) {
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
    if (display.brief)
        say("%s, in %s", status_tally(&scratch, counts), duration_text(&scratch, seconds));
    else
        say("shard %s: %s, in %s; recorded in %s", agenda->shard.id, status_tally(&scratch, counts),
            duration_text(&scratch, seconds), folder);
    arena_free(&scratch);
}
