/* The GPU back end's timer, over a scripted runtime that logs what is queued and keeps a clock of its own. */
#include "testing.h"

#include "device/gpu/gpu.h"

#define RATED_HZ 2e9
#define CALL_SECONDS 0x1p-14

struct gpu_stream {
    char log[256]; /* a letter for each call: see `step` */
    size_t steps, failing_step;
    double now, clock_hz;
    size_t filled_bytes;
};

struct gpu_event {
    double time;
};

static struct gpu_stream the_stream;

/* Fill, Pause, Spin, Record, Launch, Wait, Elapsed, Create and Allocate. */
static int step(char letter, double seconds, struct error *err) {
    the_stream.log[the_stream.steps++] = letter;
    the_stream.now += seconds;
    return the_stream.steps == the_stream.failing_step ? fail_system(err, "step %c failed", letter) : 0;
}

const char *gpu_runtime_name(void) {
    return "scripted";
}

int gpu_start(struct gpu_facts *facts, struct gpu_stream **stream, struct error *err) {
    (void)err;
    *facts = (struct gpu_facts){"Scripted",
                                "sm_90",
                                "no-such-module",
                                .rated_clock_khz = RATED_HZ / 1000,
                                .driver_version = 13000,
                                .l2_bytes = (size_t)200 << 20};
    *stream = &the_stream;
    return 0;
}

int gpu_stop(struct gpu_stream *stream, struct error *err) {
    (void)stream, (void)err;
    return 0;
}

int gpu_wait(struct gpu_stream *stream, struct error *err) {
    (void)stream;
    return step('W', 1, err);
}

int gpu_free_bytes(size_t *bytes, struct error *err) {
    *bytes = 0;
    return fail_system(err, "the timer does not ask");
}

int gpu_allocate(void **address, size_t bytes, struct error *err) {
    (void)bytes;
    if (step('A', 0, err))
        return -1;
    *address = test_malloc(1); /* cmocka fails a test that does not free it */
    return 0;
}

int gpu_release(void *address, struct error *err) {
    (void)err;
    test_free(address);
    return 0;
}

int gpu_fill(struct gpu_stream *stream, void *address, int byte, size_t bytes, struct error *err) {
    (void)byte;
    assert_non_null(address);
    stream->filled_bytes = bytes;
    return step('F', 1, err);
}

int gpu_upload(struct gpu_stream *stream, void *address, const void *host, size_t bytes, struct error *err) {
    (void)stream, (void)address, (void)host, (void)bytes;
    return fail_system(err, "the timer does not copy");
}

int gpu_download(struct gpu_stream *stream, void *host, const void *address, size_t bytes,
                 struct error *err) {
    return gpu_upload(stream, host, address, bytes, err);
}

int gpu_spin(struct gpu_stream *stream, long long cycles, struct error *err) {
    return step('S', (double)cycles / stream->clock_hz, err);
}

int gpu_pause(struct gpu_stream *stream, double seconds, struct error *err) {
    (void)stream;
    return step('P', seconds, err);
}

int gpu_event_create(struct gpu_event **event, struct error *err) {
    if (step('C', 0, err))
        return -1;
    *event = test_calloc(1, sizeof **event);
    return 0;
}

int gpu_event_destroy(struct gpu_event *event, struct error *err) {
    return gpu_release(event, err);
}

int gpu_event_record(struct gpu_stream *stream, struct gpu_event *event, struct error *err) {
    event->time = stream->now;
    return step('R', 0, err);
}

int gpu_event_seconds(double *seconds, struct gpu_event *start, struct gpu_event *end, struct error *err) {
    *seconds = end->time - start->time;
    return step('E', 0, err);
}

static int launch(void *context, struct error *err) {
    (void)context;
    return step('L', CALL_SECONDS, err);
}

struct trial {
    struct gpu_device gpu; /* with its options */
    double clock_hz;       /* 0 for the rated one */
    size_t failing_step;
    bool hot_row;
    size_t forks;
    struct lap lap;
    struct error err;
};

/* Opens the device, times two calls and closes it. */
static int time_two_calls(struct arena *arena, struct trial *trial) {
    struct device *device = &trial->gpu.device;
    the_stream = (struct gpu_stream){.failing_step = trial->failing_step,
                                     .clock_hz = trial->clock_hz > 0 ? trial->clock_hz : RATED_HZ};
    if (gpu_backend.open(device, arena, &trial->err))
        return -1;
    const struct batch batch = {launch, NULL, 2, trial->hot_row, trial->forks};
    int result = device->time(device, &batch, &trial->lap, &trial->err);
    gpu_backend.close(device);
    return result;
}

static const char cold_log[] = "CCCAFPRLRWEFPRLRSRWEE";

static void each_cold_call_follows_a_flush_that_is_not_timed(void **state) {
    struct trial trial = {0};
    assert_int_equal(time_two_calls(*state, &trial), 0);
    assert_string_equal(the_stream.log, cold_log);
    assert_int_equal(the_stream.filled_bytes, (size_t)400 << 20);
    assert_near(trial.lap.seconds, 2 * CALL_SECONDS, 1e-12);
    assert_string_equal(trial.gpu.device.driver, "scripted 13000 (sm_90)");
    assert_int_equal(trial.gpu.device.params.count, 0);
}

static void hot_calls_are_batched_between_two_events(void **state) {
    struct trial by_option = {.gpu.cache = "hot"}, by_row = {.hot_row = true};
    assert_int_equal(time_two_calls(*state, &by_option), 0);
    assert_string_equal(the_stream.log, "CCCPRLLRSRWEE");
    assert_near(by_option.lap.seconds, 2 * CALL_SECONDS, 1e-12);
    assert_string_equal(pairs_get(&by_option.gpu.device.params, "cache"), "hot");
    assert_int_equal(time_two_calls(*state, &by_row), 0);
    assert_string_equal(the_stream.log, "CCCAPRLLRSRWEE");
}

static void the_host_gets_an_untimed_start_for_each_fork_at_any_clock(void **state) {
    struct trial plain = {.clock_hz = 0.8 * RATED_HZ}, forking = {.clock_hz = plain.clock_hz, .forks = 8};
    assert_int_equal(time_two_calls(*state, &plain), 0);
    double plain_end = the_stream.now;
    assert_int_equal(time_two_calls(*state, &forking), 0);
    assert_near(the_stream.now - plain_end, 2 * 8 * 100e-6, 1e-8);
    assert_near(forking.lap.seconds, plain.lap.seconds, 1e-12);
}

static void a_lap_below_the_least_clock_is_throttled(void **state) {
    struct trial above = {.clock_hz = 0.76 * RATED_HZ}, below = {.clock_hz = 0.74 * RATED_HZ};
    struct trial allowed = {.gpu.least_clock = "50%", .clock_hz = below.clock_hz};
    assert_false(time_two_calls(*state, &above) || time_two_calls(*state, &below) ||
                 time_two_calls(*state, &allowed));
    assert_true(!above.lap.throttled && below.lap.throttled && !allowed.lap.throttled);
    assert_near(below.lap.clock_hz / below.clock_hz, 1, 1e-5);
}

static void any_call_that_fails_ends_the_lap_and_leaks_nothing(void **state) {
    for (size_t failing = 1; failing <= strlen(cold_log); failing++) {
        struct trial trial = {.failing_step = failing};
        assert_int_equal(time_two_calls(*state, &trial), -1);
        assert_int_equal(the_stream.steps, failing);
        assert_contains(trial.err.message, arena_printf(*state, "step %c failed", cold_log[failing - 1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_cold_call_follows_a_flush_that_is_not_timed),
        ARENA_TEST(hot_calls_are_batched_between_two_events),
        ARENA_TEST(the_host_gets_an_untimed_start_for_each_fork_at_any_clock),
        ARENA_TEST(a_lap_below_the_least_clock_is_throttled),
        ARENA_TEST(any_call_that_fails_ends_the_lap_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
