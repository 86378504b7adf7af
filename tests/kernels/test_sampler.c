/* The stopping rule, on a clock that moves only when a call is made. */
#include "testing.h"

#include "harness/sampler.h"

struct fake {
    double (*duration)(size_t call);
    double gap; /* wall time between samples that the device's timer does not count */
    size_t failing_call;
    bool (*throttled)(size_t call); /* may be NULL */
    double now;
    size_t calls;
};

static int fake_time(void *context, size_t calls, struct lap *lap, struct error *err) {
    struct fake *fake = context;
    for (size_t i = 0; i < calls; i++) {
        lap->seconds += fake->duration(fake->calls++);
        if (fake->calls == fake->failing_call)
            return fail_system(err, "the device was lost");
    }
    lap->throttled = fake->throttled && fake->throttled(fake->calls - 1);
    lap->clock_hz = lap->throttled ? 0.5e9 : 2e9;
    fake->now += lap->seconds + fake->gap;
    return 0;
}

static double fake_now(void *context) {
    return ((const struct fake *)context)->now;
}

/* Powers of two, so that sums are exact. */
#define TICK 0x1p-10
static const struct sampling_rule rule = {
    .warm_up_time = 20 * TICK,
    .least_time = 50 * TICK,
    .most_time = 400 * TICK,
    .shortest_sample = TICK / 8,
    .precision = 0.01,
};

static double steady(size_t call) {
    (void)call;
    return TICK;
}

static double quick(size_t call) {
    return steady(call) / 128;
}

static double long_steady(size_t call) {
    return 25 * steady(call);
}

static double very_long(size_t call) {
    return 5000 * steady(call);
}

static double two_modes(size_t call) {
    return call % 2 ? 3 * TICK : TICK;
}

static double rare_outliers(size_t call) {
    return call % 16 == 3 ? 20 * TICK : TICK;
}

static double noisy_at_first(size_t call) {
    return call < 40 ? two_modes(call) : 2 * TICK;
}

static double cold_at_first(size_t call) {
    return call == 0 ? 1000 * TICK : quick(call);
}

static double stopped_timer(size_t call) {
    return 0 * steady(call);
}

static struct samples samples;
static struct error err;

static int measure(struct fake fake, size_t batch, const struct sampling_rule *with) {
    return sampler_measure(&samples, batch, with, &(struct stopwatch){fake_time, fake_now, &fake}, &err);
}

static size_t warm_up(struct fake *fake) {
    size_t batch = 0;
    assert_int_equal(sampler_warm_up(&batch, &rule, &(struct stopwatch){fake_time, fake_now, fake}, &err), 0);
    return batch;
}

static void assert_stops(struct fake fake, enum stop_reason reason, size_t count) {
    assert_int_equal(measure(fake, 1, &rule), 0);
    assert_string_equal(stop_reason_name(samples.stopped), stop_reason_name(reason));
    assert_int_equal(samples.count, count);
}

static void steady_calls_stop_at_the_least_time(void **state) {
    (void)state;
    assert_stops((struct fake){.duration = steady}, STOPPED_STABLE, 50);
    assert_near(samples.median, TICK, 0);
    assert_near(samples.uncertainty, 0, 0);
}

static void a_few_samples_are_never_stable(void **state) {
    (void)state;
    assert_stops((struct fake){.duration = long_steady}, STOPPED_STABLE, FEWEST_STABLE_SAMPLES);
    assert_stops((struct fake){.duration = very_long}, STOPPED_AT_TIME_LIMIT, FEWEST_SAMPLES);
}

static void noise_runs_to_the_time_limit(void **state) {
    (void)state;
    assert_stops((struct fake){.duration = two_modes}, STOPPED_AT_TIME_LIMIT, 200);
    assert_near(samples.uncertainty, 0.5, 1e-12);
    assert_near(samples.seconds[1], 3 * TICK, 0); /* still in the order taken */
    assert_near(samples.seconds[2], TICK, 0);
}

static void the_limit_is_on_wall_time(void **state) {
    (void)state;
    assert_stops((struct fake){.duration = two_modes, .gap = 2 * TICK}, STOPPED_AT_TIME_LIMIT, 100);
}

static void outliers_move_neither_the_median_nor_the_stop(void **state) {
    (void)state;
    assert_stops((struct fake){.duration = rare_outliers}, STOPPED_STABLE, 20);
    assert_near(samples.median, TICK, 0);
}

/* The 20 low and 20 high samples must fall outside the ranks (n - 1) (1/2 -+ 0.98 / sqrt n): n is 56. */
static void sampling_goes_on_until_noise_is_outweighed(void **state) {
    (void)state;
    assert_stops((struct fake){.duration = noisy_at_first}, STOPPED_STABLE, 56);
    assert_near(samples.median, 2 * TICK, 0);
}

static void samples_never_outgrow_their_array(void **state) {
    (void)state;
    struct sampling_rule patient = rule;
    patient.most_time = 1e9;
    assert_int_equal(measure((struct fake){.duration = two_modes}, 1, &patient), 0);
    assert_int_equal(samples.stopped, STOPPED_AT_SAMPLE_LIMIT);
    assert_int_equal(samples.count, MOST_SAMPLES);
}

static void warm_up_needs_both_time_and_calls(void **state) {
    (void)state;
    struct fake brief = {.duration = steady}, slow = {.duration = very_long};
    assert_int_equal(warm_up(&brief), 1);
    assert_int_equal(brief.calls, 20);
    assert_int_equal(warm_up(&slow), 1);
    assert_int_equal(slow.calls, FEWEST_WARM_UP_CALLS);
}

static void quick_calls_are_batched_and_reported_singly(void **state) {
    (void)state;
    assert_int_equal(warm_up(&(struct fake){.duration = quick}), 16);
    assert_int_equal(warm_up(&(struct fake){.duration = cold_at_first}), 16);
    assert_int_equal(measure((struct fake){.duration = quick}, 16, &rule), 0);
    assert_near(samples.median, TICK / 128, 0);
}

static void failures_are_never_samples(void **state) {
    (void)state;
    assert_int_equal(measure((struct fake){.duration = steady, .failing_call = 5}, 1, &rule), -1);
    assert_string_equal(err.message, "the device was lost");
    assert_int_equal(measure((struct fake){.duration = stopped_timer}, 1, &rule), -1);
    assert_contains(err.message, "timer gave 0 seconds");
}

static bool when_slow(size_t call) {
    return two_modes(call) > TICK;
}

static bool always(size_t call) {
    (void)call;
    return true;
}

static bool after_five(size_t call) {
    return call >= 5;
}

static void throttled_samples_are_dropped_and_counted(void **state) {
    (void)state;
    assert_int_equal(measure((struct fake){two_modes, .throttled = when_slow}, 1, &rule), 0);
    assert_int_equal(samples.stopped, STOPPED_STABLE);
    assert_in_range(samples.throttled, samples.count - 1, samples.count);
    for (size_t i = 0; i < samples.count; i++)
        assert_near(samples.seconds[i], TICK, 0);
    assert_near(samples.clock_hz, 2e9, 0);
}

static void lasting_throttling_fails_unless_there_are_samples_enough(void **state) {
    (void)state;
    assert_int_equal(measure((struct fake){steady, .throttled = always}, 1, &rule), -1);
    assert_contains(err.message, "throttled in 100 samples in a row, last to 500 MHz");
    assert_int_equal(measure((struct fake){steady, .throttled = after_five}, 1, &rule), 0);
    assert_int_equal(samples.count, 5);
    assert_int_equal(samples.stopped, STOPPED_AT_TIME_LIMIT);
}

static double as_long_as_its_number(size_t call) {
    return (double)call * TICK + TICK;
}

static bool in_second_round(size_t call) {
    return call == 5;
}

static bool from_third_round(size_t call) {
    return call >= 8;
}

static struct turn turns[2];
static struct error turns_error;

static int take_turns(struct fake fake, size_t *rounds) {
    turns[0] = turns[1] = (struct turn){.watch = {fake_time, fake_now, &fake}, .batch = 1};
    return sampler_take_turns(rounds, turns, 2, &rule, &turns_error);
}

static void turns_go_back_and_forth_each_after_a_call_of_its_own(void **state) {
    (void)state;
    size_t rounds;
    assert_int_equal(take_turns((struct fake){.duration = as_long_as_its_number}, &rounds), 0);
    assert_int_equal(rounds, FEWEST_ROUNDS);
    assert_near(turns[0].seconds[0], 2 * TICK, 0);
    assert_near(turns[1].seconds[0], 4 * TICK, 0);
    assert_near(turns[1].seconds[1], 6 * TICK, 0);
    assert_near(turns[0].seconds[1], 8 * TICK, 0);
    assert_int_equal(take_turns((struct fake){.duration = steady}, &rounds), 0);
    assert_int_equal(rounds, 100);
    assert_int_equal(take_turns((struct fake){.duration = quick}, &rounds), 0);
    assert_int_equal(rounds, MOST_ROUNDS);
}

static void a_throttled_round_is_taken_again(void **state) {
    (void)state;
    size_t rounds;
    assert_int_equal(take_turns((struct fake){as_long_as_its_number, .throttled = in_second_round}, &rounds),
                     0);
    assert_near(turns[1].seconds[1], 8 * TICK, 0);
    assert_int_equal(take_turns((struct fake){steady, .throttled = from_third_round}, &rounds), -1);
    assert_contains(turns_error.message, "throttled in 100 rounds in a row");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_go_back_and_forth_each_after_a_call_of_its_own),
        cmocka_unit_test(a_throttled_round_is_taken_again),
        cmocka_unit_test(throttled_samples_are_dropped_and_counted),
        cmocka_unit_test(lasting_throttling_fails_unless_there_are_samples_enough),
        cmocka_unit_test(steady_calls_stop_at_the_least_time),
        cmocka_unit_test(a_few_samples_are_never_stable),
        cmocka_unit_test(noise_runs_to_the_time_limit),
        cmocka_unit_test(the_limit_is_on_wall_time),
        cmocka_unit_test(outliers_move_neither_the_median_nor_the_stop),
        cmocka_unit_test(sampling_goes_on_until_noise_is_outweighed),
        cmocka_unit_test(samples_never_outgrow_their_array),
        cmocka_unit_test(warm_up_needs_both_time_and_calls),
        cmocka_unit_test(quick_calls_are_batched_and_reported_singly),
        cmocka_unit_test(failures_are_never_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
