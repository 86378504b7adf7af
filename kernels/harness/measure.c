#include "harness/measure.h"

#include "base/clock.h"
#include "harness/job.h"

static int launch(void *context, struct error *err) {
    const struct subject *subject = context;
    return subject->benchmark->launch(subject->state, subject->row, err);
}

static int call_untimed(struct subject *subject, struct error *err) {
    struct device *device = subject->job->device;
    return launch(subject, err) || (device->finish && device->finish(device, err)) ? -1 : 0;
}

static int time_calls(void *context, size_t calls, struct lap *lap, struct error *err) {
    const struct subject *subject = context;
    struct device *device = subject->job->device;
    if (subject->benchmark->time)
        return subject->benchmark->time(subject->state, subject->row, calls, lap, err);
    const struct batch batch = {launch, context, calls, subject->row->hot, subject->row->forks};
    return device->time(device, &batch, lap, err);
}

static double wall_clock(void *context) {
    (void)context;
    return clock_seconds();
}

static int check_one_call(struct subject *subject, struct verdict *verdict, struct error *err) {
    if (job_poison(subject->job, subject->row, err) || call_untimed(subject, err) ||
        job_inspect(subject->job, subject->row, verdict, err))
        return -1;
    if (!verdict->faults.count)
        subject->benchmark->verify(subject->state, subject->row, verdict);
    return 0;
}

int measure_once(struct subject *subject, struct verdict *verdict, struct error *err) {
    return job_upload(subject->job, err) ? -1 : check_one_call(subject, verdict, err);
}

int measure_row(struct subject *subject, const struct sampling_rule *rule, struct verdict *verdict,
                struct samples *samples, struct error *err) {
    const struct stopwatch watch = {time_calls, wall_clock, subject};
    size_t batch;
    /* Timed calls are never the first, so the second is checked: it shows any state that one call leaves to
     * the next. The warm-up comes after the reference, during which threads sleep and caches are lost. */
    if (job_upload(subject->job, err) || call_untimed(subject, err) || check_one_call(subject, verdict, err))
        return -1;
    if (verdict->faults.count)
        return 0;
    if (sampler_warm_up(&batch, rule, &watch, err) || sampler_measure(samples, batch, rule, &watch, err))
        return -1;
    if (job_inspect(subject->job, subject->row, verdict, err))
        return -1;
    if (subject->row->verified_again && !verdict->faults.count)
        subject->benchmark->verify(subject->state, subject->row, verdict);
    return 0;
}

int measure_in_turn(const struct benchmark *benchmark, void *state, const struct job *job,
                    const struct samples *samples, const struct sampling_rule *rule, struct rounds *rounds,
                    struct error *err) {
    struct turn *turns = ARENA_ARRAY(job->arena, struct turn, job->rows.count);
    size_t count = 0;
    *rounds = (struct rounds){.seconds = ARENA_ARRAY(job->arena, double *, job->rows.count)};
    for (size_t i = 0; i < job->rows.count; i++) {
        const struct row *row = &job->rows.items[i];
        if (!row->compared || row->skipped)
            continue;
        struct subject *subject = ARENA_NEW(job->arena, struct subject);
        *subject = (struct subject){benchmark, state, job, row};
        turns[count] = (struct turn){.watch = {time_calls, wall_clock, subject}, .batch = samples[i].batch};
        rounds->seconds[i] = turns[count++].seconds;
    }
    return count ? sampler_take_turns(&rounds->count, turns, count, rule, err) : 0;
}
