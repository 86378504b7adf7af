#include "harness/driver.h"

#include "harness/job.h"
#include "harness/measure.h"
#include "harness/report.h"

/* Each function here returns what driver_run does. */

static int run_untimed(const struct run *run, const struct job *job, struct error *err) {
    struct subject subject = {run->benchmark, run->state, job, &job->rows.items[job->rows.count - 1]};
    struct verdict verdict = {.arena = job->arena};
    if (run->save && !run->load && job_save(job, TENSOR_INPUT, run->save, err))
        return -1;
    if (measure_once(&subject, &verdict, err))
        return -1;
    /* Wrong outputs are saved too: they are the ones worth looking at. */
    if (run->save && job_save(job, TENSOR_OUTPUT, run->save, err))
        return -1;
    report_checked(job, subject.row, &verdict);
    return verdict.faults.count ? EXIT_VERDICT : EXIT_FINE;
}

static int run_row(const struct run *run, const struct job *job, const struct row *row, struct report *report,
                   struct error *err) {
    struct subject subject = {run->benchmark, run->state, job, row};
    struct verdict verdict = {.arena = job->arena};
    struct samples *samples = ARENA_NEW(job->arena, struct samples);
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

static int worse(int status, int other) {
    return other == EXIT_FINE ? status : other;
}

static int run_job(const struct run *run, struct job *job, struct report *report, struct error *err) {
    if (job_allocate(job, err))
        return -1;
    if (!run->load)
        run->benchmark->generate(run->state, run->seed);
    else if (job_load_inputs(job, err))
        return -1;
    if (run->load || run->save)
        return run_untimed(run, job, err);
    int status = EXIT_FINE;
    for (size_t i = 0; i < job->rows.count && status >= 0; i++)
        status = worse(status, run_row(run, job, &job->rows.items[i], report, err));
    return status;
}

static int run_case(const struct run *run, size_t case_index, struct report *report, struct error *err) {
    struct arena arena = {0};
    struct job job = {.arena = &arena, .device = run->device, .load = run->load};
    int status = run->benchmark->plan(run->state, case_index, &job, err);
    if (status == 0)
        status = run_job(run, &job, report, err);
    job_release(&job);
    arena_free(&arena);
    return status;
}

int driver_run(struct arena *arena, const struct run *run, struct error *err) {
    size_t case_count;
    if (run->benchmark->select(run->state, arena, run->load, &case_count, err))
        return -1;
    bool untimed = run->load || run->save;
    if (untimed && case_count != 1)
        return fail_input(err, "--%s takes one case, but the options select %zu", run->load ? "load" : "save",
                          case_count);
    struct report report;
    if (report_open(&report, untimed ? NULL : run->results, err))
        return -1;
    int status = EXIT_FINE;
    for (size_t i = 0; i < case_count && status >= 0; i++)
        status = worse(status, run_case(run, i, &report, err));
    struct error lesser; /* than an earlier error */
    return worse(status, report_close(&report, status < 0 ? &lesser : err));
}
