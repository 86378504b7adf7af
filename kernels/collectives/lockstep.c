#include "collectives/lockstep.h"

#include "base/clock.h"
#include "base/program.h"
#include "collectives/chrome_trace.h"
#include "harness/job.h"
#include "harness/measure.h"
#include "harness/report.h"

struct finding {
    double error;
    char fault[MOST_MESSAGE_BYTES - sizeof(double)];
};

/* Leaves every rank with the worst error, and with the faults of the first rank that has any. */
static int agree_on(const struct team *team, struct verdict *verdict, struct error *err) {
    struct finding mine = {.error = verdict->worst_error};
    struct finding *all = ARENA_ARRAY(verdict->arena, struct finding, (size_t)team->size);
    const char *reason = verdict_reason(verdict), *first = NULL;
    snprintf(mine.fault, sizeof mine.fault, "%s", reason ? reason : "");
    if (team->backend->share(all, &mine, sizeof mine, err))
        return -1;
    int wrong = 0;
    for (int rank = 0; rank < team->size; rank++) {
        if (all[rank].error > verdict->worst_error)
            verdict->worst_error = all[rank].error;
        if (*all[rank].fault && wrong++ == 0)
            first = arena_printf(verdict->arena, "rank %d: %s", rank, all[rank].fault);
    }
    verdict->faults = (struct strings){0};
    if (wrong)
        LIST_PUSH(verdict->arena, &verdict->faults,
                  arena_printf(verdict->arena, "%s (wrong on %d of %d ranks)", first, wrong, team->size));
    return 0;
}

struct timed_row {
    const struct team *team;
    struct subject subject;
    double elapsed, start; /* by the wall clock; all ranks have the same `elapsed` */
};

static int launch(void *context, struct error *err) {
    const struct subject *subject = context;
    return subject->benchmark->launch(subject->state, subject->row, err);
}

static int time_calls(void *context, size_t calls, struct lap *lap, struct error *err) {
    struct timed_row *timed = context;
    const struct team *team = timed->team;
    const struct batch batch = {.launch = launch,
                                .context = &timed->subject,
                                .calls = calls,
                                .hot = true,
                                .forks = timed->subject.row->forks};
    if (team_barrier(team, err) || team->device->time(team->device, &batch, lap, err) ||
        team_slowest(team, lap, err))
        return -1;
    timed->elapsed = clock_seconds() - timed->start;
    return team_largest(team, &timed->elapsed, err);
}

static double agreed_clock(void *context) {
    return ((const struct timed_row *)context)->elapsed;
}

static int check(struct timed_row *timed, struct verdict *verdict, struct error *err) {
    return measure_once(&timed->subject, verdict, err) ? -1 : agree_on(timed->team, verdict, err);
}

/* Only timed calls run back to back, so a race between them shows nowhere else. */
static int check_last_timed_call(const struct timed_row *timed, struct verdict *verdict, struct error *err) {
    const struct subject *subject = &timed->subject;
    if (job_inspect(subject->job, subject->row, verdict, err))
        return -1;
    if (!verdict->faults.count)
        subject->benchmark->verify(subject->state, subject->row, verdict);
    return agree_on(timed->team, verdict, err);
}

/* The last check is of a warm transport, whose buffers have all been used before. */
static int measure(const struct lockstep *run, const struct job *job, const struct row *row,
                   struct verdict *verdict, struct samples *samples, struct error *err) {
    struct timed_row timed = {.team = run->team, .subject = {run->benchmark, run->state, job, row}};
    const struct stopwatch watch = {time_calls, agreed_clock, &timed};
    size_t batch;
    if (check(&timed, verdict, err))
        return -1;
    if (verdict->faults.count || run->check_only)
        return 0;
    timed.start = clock_seconds();
    if (sampler_warm_up(&batch, &run->rule, &watch, err) ||
        sampler_measure(samples, batch, &run->rule, &watch, err) ||
        check_last_timed_call(&timed, verdict, err))
        return -1;
    return verdict->faults.count ? 0 : check(&timed, verdict, err);
}

static int report_row(const struct lockstep *run, const struct job *job, const struct row *row,
                      const struct verdict *verdict, const struct samples *samples, struct report *report,
                      struct error *err) {
    const char *reason = verdict_reason(verdict);
    if (run->team->rank != 0)
        return 0;
    if (run->check_only) {
        report_checked(job, row, verdict);
        return 0;
    }
    return reason ? report_unmeasured(report, job, row, "incorrect", reason, err)
                  : report_measured(report, job, row, verdict, samples, err);
}

/* As measure_in_turn does for one device. Every rank has the same times, so all conclude alike. */
static int compare_rows(const struct lockstep *run, const struct job *job, const struct samples *samples,
                        struct report *report, struct error *err) {
    struct arena *arena = job->arena;
    struct turn *turns = ARENA_ARRAY(arena, struct turn, job->rows.count);
    struct rounds rounds = {.seconds = ARENA_ARRAY(arena, double *, job->rows.count)};
    struct conclusion conclusion = {.figures = ARENA_ARRAY(arena, struct figures, job->rows.count)};
    size_t count = 0;
    for (size_t i = 0; i < job->rows.count; i++) {
        const struct row *row = &job->rows.items[i];
        if (!row->compared)
            continue;
        struct timed_row *timed = ARENA_NEW(arena, struct timed_row);
        *timed =
            (struct timed_row){run->team, {run->benchmark, run->state, job, row}, .start = clock_seconds()};
        turns[count] = (struct turn){.watch = {time_calls, agreed_clock, timed}, .batch = samples[i].batch};
        rounds.seconds[i] = turns[count++].seconds;
    }
    if (sampler_take_turns(&rounds.count, turns, count, &run->rule, err))
        return fail_within(err, "comparing the rows");
    run->benchmark->compare(run->state, &rounds, &conclusion);
    return run->team->rank == 0 ? report_conclusion(report, job, &conclusion, err) : 0;
}

static int run_rows(const struct lockstep *run, const struct job *job, struct report *report,
                    struct error *err) {
    struct samples *all_samples = ARENA_ARRAY(job->arena, struct samples, job->rows.count);
    int status = EXIT_FINE;
    for (size_t i = 0; i < job->rows.count; i++) {
        const struct row *row = &job->rows.items[i];
        struct verdict verdict = {.arena = job->arena};
        struct samples *samples = &all_samples[i];
        if (measure(run, job, row, &verdict, samples, err))
            return fail_within(err, "%s", row->name);
        /* No rank goes on until the row is written: one that died in the next would end the writer too. */
        if (report_row(run, job, row, &verdict, samples, report, err) || team_barrier(run->team, err))
            return -1;
        if (verdict.faults.count)
            status = EXIT_VERDICT;
        else if (run->measured && !run->check_only)
            run->measured(run->state, row, samples->median);
    }
    if (status == EXIT_FINE && !run->check_only && run->benchmark->compare)
        return compare_rows(run, job, all_samples, report, err);
    return status;
}

/* Apart from the samples, so that stamping costs them nothing and a full disk loses none. */
static int trace_last_row(const struct lockstep *run, const struct job *job, struct error *err) {
    const struct row *row = &job->rows.items[job->rows.count - 1];
    struct timed_row timed = {.team = run->team, .subject = {run->benchmark, run->state, job, row}};
    struct verdict verdict = {.arena = job->arena};
    size_t calls = (size_t)run->tracing.calls;
    /* The first round warms the device again, which was idle while the row was checked. */
    if (time_calls(&timed, calls, &(struct lap){0}, err) || profile_start(run->profile, job->arena, err) ||
        time_calls(&timed, calls, &(struct lap){0}, err) || profile_stop(run->profile, err) ||
        check_last_timed_call(&timed, &verdict, err))
        return fail_within(err, "tracing %s", row->name);
    if (!verdict.faults.count)
        return chrome_trace_write(job->arena, run->profile, run->tracing.folder, err);
    if (run->team->rank == 0)
        say("%s was incorrect while it was traced: %s", row->name, verdict_reason(&verdict));
    return EXIT_VERDICT;
}

static int skip_rows(const struct lockstep *run, struct job *job, struct report *report, struct error *err) {
    const char *why = run->team->why_alone ? run->team->why_alone : "one rank was asked for";
    if (run->outcome)
        LIST_PUSH(job->arena, &job->rows, (struct row){.name = run->outcome});
    EACH (row, &job->rows) {
        row->skipped = arena_printf(job->arena, "a collective needs two devices, but %s", why);
        if (run->check_only)
            report_not_checked(job, row);
        else if (report_unmeasured(report, job, row, "skipped", row->skipped, err))
            return -1;
    }
    return EXIT_FINE;
}

/* The ranks share one host, so each counts the others' memory too, before any has touched its own. */
static int allocate(const struct team *team, struct job *job, struct error *err) {
    EACH (tensor, &job->tensors)
        job->reference_bytes += tensor_host_bytes(*tensor, job->device) * (team->size - 1);
    return job_allocate(job, err) ? -1 : team_barrier(team, err);
}

static int run_job(const struct lockstep *run, struct job *job, struct report *report, struct error *err) {
    if (run->benchmark->plan(run->state, 0, job, err))
        return -1;
    if (run->team->size == 1)
        return skip_rows(run, job, report, err);
    if (allocate(run->team, job, err))
        return -1;
    if (run->benchmark->generate)
        run->benchmark->generate(run->state, run->seed);
    if (run->benchmark->derive)
        run->benchmark->derive(run->state);
    if (run->team->rank == 0)
        report_notes(job);
    int status = run_rows(run, job, report, err);
    return status == EXIT_FINE && run->tracing.folder && !run->check_only ? trace_last_row(run, job, err)
                                                                          : status;
}

int lockstep_run(const struct lockstep *run, struct error *err) {
    struct report report;
    if (report_open(&report, run->team->rank == 0 && !run->check_only ? run->results : NULL, err))
        return -1;
    struct arena arena = {0};
    struct job job = {.arena = &arena, .device = run->team->device, .seed = run->seed};
    int status = run_job(run, &job, &report, err);
    /* Freeing a GPU's memory waits for its collectives, which after a failure may never end. */
    if (status >= 0 && run->benchmark->release)
        run->benchmark->release(run->state);
    if (status >= 0)
        job_release(&job);
    arena_free(&arena);
    return status < 0 || report_close(&report, err) ? -1 : status;
}
