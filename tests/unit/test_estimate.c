#include "testing.h"

#include "plan/estimate.h"

#define DECLARED 600.0

struct night {
    enum status status;
    double seconds;
    bool trial, interrupted;
};

/* Nights are given newest first. Each job lasts 1000 s. */
static struct durations history_of(const struct night *nights, size_t count) {
    struct durations history = {.by_id.arena = arena};
    for (const struct night *night = nights; night < nights + count; night++) {
        struct record record = {.run.trial = night->trial};
        struct attempt attempt = {.job = "j",
                                  .number = night->status != STATUS_NOT_RUN,
                                  .seconds = night->seconds,
                                  .ending = night->status,
                                  .interrupted = night->interrupted};
        LIST_PUSH(arena, &record.jobs, (struct job){.id = "j", .seconds = 1000});
        LIST_PUSH(arena, &record.outcomes,
                  (struct outcome){.unit.id = "u", .result.status = night->status, .attempt = attempt});
        durations_add(&history, &record);
    }
    return history;
}

static struct unit planned(struct durations history) {
    struct unit unit = {.key.id = "u", .estimate_seconds = DECLARED};
    estimate_units(&(struct units){&unit, 1, 1}, &history);
    return unit;
}

static double growth(struct durations history) {
    return estimate_growth(durations_evidence(history.items[0]));
}

#define NIGHTS(...) history_of((struct night[]){__VA_ARGS__}, COUNT_OF(((struct night[]){__VA_ARGS__})))
#define ENDED(how, time) ((struct night){.status = STATUS_##how, .seconds = (time)})
#define OK(time) ENDED(OK, time)
#define CUT(time) ((struct night){STATUS_TIMEOUT, time, .interrupted = true})
#define TRIAL(time) ((struct night){STATUS_OK, time, .trial = true})

TEST(measured_durations_replace_the_declared_one_and_set_the_timeout) {
    struct unit unit = planned(NIGHTS(OK(100), OK(120), OK(90)));
    assert_near(unit.estimate_seconds, 120);
    assert_near(unit.timeout_seconds, 3 * 120 + 600);
    assert_int_equal(unit.estimate_source, ESTIMATE_MEASURED);
}

TEST(one_slow_night_in_ten_is_not_the_rule_unless_it_is_the_newest) {
    struct unit past =
        planned(NIGHTS(OK(10), OK(900), OK(11), OK(10), OK(10), OK(10), OK(10), OK(10), OK(10), OK(10)));
    struct unit newest =
        planned(NIGHTS(OK(900), OK(10), OK(11), OK(10), OK(10), OK(10), OK(10), OK(10), OK(10), OK(10)));
    assert_near(past.estimate_seconds, 11);
    assert_near(newest.estimate_seconds, 900);
}

TEST(old_durations_are_forgotten) {
    struct unit unit =
        planned(NIGHTS(OK(5), OK(5), OK(5), OK(5), OK(5), OK(5), OK(5), OK(5), OK(5), OK(5), OK(99), OK(99)));
    assert_near(unit.estimate_seconds, 5);
}

TEST(a_crash_is_no_evidence) {
    struct unit unit = planned(NIGHTS(ENDED(CRASHED, 1), ENDED(FAILED, 2), ENDED(SKIPPED, 1)));
    assert_near(unit.estimate_seconds, DECLARED);
    assert_near(unit.timeout_seconds, 0);
}

TEST(a_timeout_only_raises_the_estimate_and_never_the_limit) {
    struct unit brief = planned(NIGHTS(ENDED(TIMEOUT, 5))),
                lengthy = planned(NIGHTS(ENDED(TIMEOUT, 900), OK(100)));
    assert_near(brief.estimate_seconds, DECLARED);
    assert_near(lengthy.estimate_seconds, 900);
    assert_int_equal(lengthy.estimate_source, ESTIMATE_AT_LEAST);
    assert_near(lengthy.timeout_seconds, 3 * 100 + 600);
}

TEST(trial_runs_speak_only_where_no_other_has) {
    struct unit both = planned(NIGHTS(TRIAL(5000), OK(100))), only = planned(NIGHTS(TRIAL(50)));
    assert_near(both.estimate_seconds, 100);
    assert_near(only.estimate_seconds, 50);
}

TEST(what_was_cut_goes_first_unless_it_used_up_the_time) {
    assert_int_equal(planned(NIGHTS(ENDED(NOT_RUN, 0), OK(1))).turn, TURN_FIRST);
    assert_int_equal(planned(NIGHTS(CUT(30))).turn, TURN_FIRST);
    assert_int_equal(planned(NIGHTS(CUT(990))).turn, TURN_LAST);
    assert_int_equal(planned(NIGHTS(ENDED(NOT_RUN, 0), ENDED(NOT_RUN, 0), CUT(990))).turn, TURN_LAST);
    assert_int_equal(planned(NIGHTS(OK(1), CUT(990))).turn, TURN_USUAL);
    assert_int_equal(planned(NIGHTS(OK(1), ENDED(NOT_RUN, 0))).turn, TURN_USUAL);
}

TEST(steady_growth_is_told_from_noise) {
    double rising = growth(NIGHTS(OK(150), OK(140), OK(130), OK(120), OK(110), OK(100)));
    double noisy = growth(NIGHTS(OK(150), OK(95), OK(130), OK(120), OK(90), OK(100)));
    assert_near(rising, 30);
    assert_near(noisy, 0);
}

TEST(growth_that_began_lately_or_comes_in_steps_is_seen) {
    assert_near(growth(NIGHTS(OK(260), OK(220), OK(180), OK(140), OK(100), OK(100), OK(100), OK(100), OK(100),
                              OK(100))),
                5 * 40);
    assert_near(growth(NIGHTS(OK(220), OK(220), OK(160), OK(160), OK(100), OK(100), OK(100), OK(100), OK(100),
                              OK(100))),
                5 * 30);
    assert_near(growth(NIGHTS(OK(200), OK(200), OK(100), OK(100), OK(100), OK(100), OK(100), OK(100), OK(100),
                              OK(100))),
                0);
    assert_near(growth(NIGHTS(OK(100), OK(180), OK(100), OK(140), OK(100), OK(100), OK(100), OK(100), OK(100),
                              OK(100))),
                0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measured_durations_replace_the_declared_one_and_set_the_timeout),
        cmocka_unit_test(one_slow_night_in_ten_is_not_the_rule_unless_it_is_the_newest),
        cmocka_unit_test(old_durations_are_forgotten),
        cmocka_unit_test(a_crash_is_no_evidence),
        cmocka_unit_test(a_timeout_only_raises_the_estimate_and_never_the_limit),
        cmocka_unit_test(trial_runs_speak_only_where_no_other_has),
        cmocka_unit_test(what_was_cut_goes_first_unless_it_used_up_the_time),
        cmocka_unit_test(steady_growth_is_told_from_noise),
        cmocka_unit_test(growth_that_began_lately_or_comes_in_steps_is_seen),
    };
    return RUN_TESTS(tests);
}
