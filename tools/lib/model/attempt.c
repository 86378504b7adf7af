#include "model/attempt.h"

const char *const side_names[] = {"head", "base", NULL};

#define RECORD gpu_notes
static const struct field gpu_fields[] = {
    FIELD("name", TEXT, OPTIONAL, name),
    FIELD("clock_mhz", COUNT, OPTIONAL, clock_mhz),
    FIELD("temperature", COUNT, OPTIONAL, temperature),
    FIELD("disturbance", TEXT, OPTIONAL, disturbance),
    FIELD("repeats", TEXT, OPTIONAL, repeats),
};
static const struct schema gpu_schema = SCHEMA(gpu_fields);
#undef RECORD

#define RECORD attempt
static const struct field attempt_fields[] = {
    FIELD("unit", TEXT, REQUIRED, unit),
    FIELD("job", TEXT, OPTIONAL, job),
    FIELD_OF("side", CHOICE, OPTIONAL, side, side_names),
    FIELD("pair", COUNT, OPTIONAL, pair),
    FIELD("build", COUNT, OPTIONAL, build),
    FIELD("number", COUNT, OPTIONAL, number),
    FIELD("job_attempt", COUNT, OPTIONAL, job_attempt),
    FIELD("date", DATE, OPTIONAL, date),
    FIELD("seconds", SECONDS, OPTIONAL, seconds),
    FIELD_OF("ending", CHOICE, REQUIRED, ending, status_names),
    FIELD("interrupted", BOOL, OPTIONAL, interrupted),
    FIELD("out_of_time", BOOL, OPTIONAL, out_of_time),
    FIELD("reason", TEXT, OPTIONAL, reason),
    FIELD("log", TEXT, OPTIONAL, log),
    FIELD("lines", TEXT, OPTIONAL, lines),
    FIELD_OF("gpu", OBJECT, OPTIONAL, gpu, &gpu_schema),
};
const struct schema attempt_schema = SCHEMA(attempt_fields);

const char *attempt_rescued_name(struct arena *arena, const char *lines) {
    return arena_printf(arena, "rescued-%s", lines);
}

size_t attempt_good_rows(const struct attempt *attempt) {
    size_t count = 0;
    EACH (row, &attempt->rows)
        count += row->status == STATUS_OK;
    return count;
}

int attempt_compare(const struct attempt *a, const struct attempt *b) {
    /* The job's count comes first, because a re-run may land on a runner whose clock is behind. */
    if (a->job_attempt != b->job_attempt)
        return COMPARE(a->job_attempt, b->job_attempt);
    if (a->date != b->date)
        return COMPARE(a->date, b->date);
    if (!text_equal(a->job, b->job))
        return text_compare(a->job, b->job);
    /* One attempt, seen in copies of its folder that were taken at different times. */
    if (a->seconds != b->seconds)
        return COMPARE(a->seconds, b->seconds);
    if (a->rows.count != b->rows.count)
        return COMPARE(a->rows.count, b->rows.count);
    return COMPARE(b->ending, a->ending);
}

static size_t measured_rows(const struct attempt *attempt) {
    size_t count = 0;
    EACH (row, &attempt->rows)
        count += row->value.known;
    return count;
}

const struct attempt *attempt_that_counts(const struct attempt *a, const struct attempt *b) {
    bool in_order = attempt_compare(a, b) < 0;
    const struct attempt *earlier = in_order ? a : b, *later = in_order ? b : a;
    if (!earlier->number != !later->number)
        return later->number ? later : earlier;
    size_t before = measured_rows(earlier), after = measured_rows(later);
    /* A disturbed measurement is better than none. */
    if (later->gpu.repeats && later->ending != STATUS_OK && earlier->ending == STATUS_OK)
        return earlier;
    if (!later->interrupted)
        return later->ending != STATUS_OK && earlier->ending != STATUS_OK && after < before ? earlier : later;
    return after > before || (after == before && earlier->interrupted) ? later : earlier;
}
