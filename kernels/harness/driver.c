#include "harness/driver.h"

#include "harness/job.h"
#include "harness/measure.h"
#include "harness/report.h"

/* Each function here returns what driver_run does. */

static int check_row(const struct run *run, const struct job *job, const struct row *row, struct error *err) {
    if (row->skipped) {
        report_not_checked(job, row);
        return EXIT_FINE;
    }
    struct subject subject = {run->benchmark, run->state, job, row};
    struct verdict verdict = {.arena = job->arena};
    if (run->save && !run->load && job_save(job, TENSOR_INPUT, run->save, err))
        return -1;
    if (measure_once(&subject, &verdict, err))
        return fail_within(err, "%s", row->name);
    /* Wrong outputs are saved too: they are the ones worth looking at. */
    if (run->save && job_save(job, TENSOR_OUTPUT, run->save, err))
        return -1;
    report_checked(job, row, &verdict);
    return verdict.faults.count ? EXIT_VERDICT : EXIT_FINE;
}

static int time_row(const struct run *run, const struct job *job, const struct row *row,
                    struct samples *samples, struct report *report, struct error *err) {
    if (row->skipped)
        return report_unmeasured(report, job, row, "skipped", row->skipped, err);
    struct subject subject = {run->benchmark, run->state, job, row};
    struct verdict verdict = {.arena = job->arena};
    if (measure_row(&subject, &run->rule, &verdict, samples, err)) {
        struct error lesser; /* than the failure that is being reported */
        report_unmeasured(report, job, row, "failed", err->message, &lesser);
        return fail_within(err, "%s", row->name);
    }
    const char *reason = verdict_reason(&verdict);
    if (reason)
        return report_unmeasured(report, job, row, "incorrect", reason, err) ? -1 : EXIT_VERDICT;
    return report_measured(report, job, row, &verdict, samples, err);
}

static int compare_rows(const struct run *run, const struct job *job, const struct samples *samples,
                        struct report *report, struct error *err) {
    struct rounds rounds;
    struct conclusion conclusion = {.figures = ARENA_ARRAY(job->arena, struct figures, job->rows.count)};
    if (measure_in_turn(run->benchmark, run->state, job, samples, &run->rule, &rounds, err))
        return fail_within(err, "comparing the rows");
    if (rounds.count)
        run->benchmark->compare(run->state, &rounds, &conclusion);
    return report_conclusion(report, job, &conclusion, err);
}

static int worse(int status, int other) {
    return other == EXIT_FINE ? status : other;
}

static int prepare_job(const struct run *run, struct job *job, struct error *err) {
    bool any_runs = false;
    EACH (row, &job->rows)
        any_runs |= !row->skipped;
    if (!any_runs)
        return 0;
    if (job_allocate(job, err))
        return -1;
    if (run->load && job_load_inputs(job, err))
        return -1;
    if (!run->load && run->benchmark->generate)
        run->benchmark->generate(run->state, run->seed);
    if (run->benchmark->derive)
        run->benchmark->derive(run->state);
    return 0;
}

static int run_job(const struct run *run, struct job *job, struct report *report, struct error *err) {
    if (prepare_job(run, job, err))
        return -1;
    report_notes(job);
    if (run->load || run->save)
        return check_row(run, job, &job->rows.items[job->rows.count - 1], err);
    struct samples *samples = ARENA_ARRAY(job->arena, struct samples, job->rows.count);
    int status = EXIT_FINE;
    for (size_t i = 0; i < job->rows.count && status >= 0; i++) {
        const struct row *row = &job->rows.items[i];
        status = worse(status, run->check_only ? check_row(run, job, row, err)
                                               : time_row(run, job, row, &samples[i], report, err));
    }
    if (status == EXIT_FINE && !run->check_only && run->benchmark->compare)
        return compare_rows(run, job, samples, report, err);
    return status;
}

static int run_case(const struct run *run, size_t case_index, struct report *report, struct error *err) {
    struct arena arena = {0};
    struct job job = {.arena = &arena, .device = run->device, .load = run->load, .seed = run->seed};
    int status = run->benchmark->plan(run->state, case_index, &job, err);
    if (status == 0)
        status = run_job(run, &job, report, err);
    if (run->benchmark->release)
        run->benchmark->release(run->state);
    job_release(&job);
    arena_free(&arena);
    return status;
}

int driver_run(struct arena *arena, const struct run *run, struct error *err) {
    size_t case_count = 1;
    if (run->benchmark->select && run->benchmark->select(run->state, arena, run->load, &case_count, err))
        return -1;
    bool uses_files = run->load || run->save;
    if (uses_files && case_count != 1)
        return fail_input(err, "--%s takes one case, but the options select %zu", run->load ? "load" : "save",
                          case_count);
    struct report report;
    if (report_open(&report, uses_files || run->check_only ? NULL : run->results, err))
        return -1;
    int status = EXIT_FINE;
    for (size_t i = 0; i < case_count && status >= 0; i++)
        status = worse(status, run_case(run, i, &report, err));
    struct error lesser; /* than an earlier error */
    return worse(status, report_close(&report, status < 0 ? &lesser : err));
}
