#include "model/attempt.h"

#include <string.h>

#include "model/row_match.h"

const char *const side_names[] = {"head", "base", NULL};

#define RECORD attempt
static const struct field attempt_fields[] = {
    FIELD("unit", TEXT, REQUIRED, unit),
    FIELD("job", TEXT, OPTIONAL, job),
    FIELD_OF("side", CHOICE, OPTIONAL, side, side_names),
    FIELD("pair", COUNT, OPTIONAL, pair),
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
};
const struct schema attempt_schema = SCHEMA(attempt_fields);

const char *attempt_rescued_name(struct arena *arena, const char *lines) {
    return arena_printf(arena, "rescued-%s", lines);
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
    if (!later->interrupted)
        return later->ending != STATUS_OK && earlier->ending != STATUS_OK && after < before ? earlier : later;
    return after > before || (after == before && earlier->interrupted) ? later : earlier;
}

/* An answer always contains the expected name, which is far quicker to rule out. */
static bool answers(const struct unit_key *unit, const struct row *row, const char *row_name) {
    return strstr(row->name, row_name) && text_equal(row_answers(unit, row->name), row_name);
}

/* With a NULL name, the worst line of all. */
static const struct row *worst_line(const struct attempt *attempt, const struct unit_key *unit,
                                    const char *row_name) {
    bool all = !row_name || rows_answer_together(unit, &attempt->rows);
    const struct row *worst = NULL;
    EACH (row, &attempt->rows)
        if ((all || answers(unit, row, row_name)) &&
            (!worst || status_severity(row->status) > status_severity(worst->status)))
            worst = row;
    return worst;
}

static struct explained_status line_status(const struct row *row) {
    bool unexplained = row->status != STATUS_OK && !row->reason;
    return (struct explained_status){row->status, unexplained ? "the benchmark gave no reason" : row->reason};
}

static const char *why_unwritten(struct arena *arena, const struct attempt *attempt,
                                 const struct unit_key *unit, const char *row_name) {
    if (!attempt->rows.count)
        return attempt->reason ? attempt->reason
                               : "the command ended well but wrote nothing to $KERNLAP_RESULTS";
    EACH (row, &attempt->rows)
        if (!row_answers(unit, row->name))
            return arena_printf(arena,
                                "the command did not write \"%s\", but wrote \"%s\", which is not expected",
                                row_name, text_shorten(arena, row->name, 80));
    return arena_printf(arena, "the command ended well but did not write \"%s\"", row_name);
}

bool attempt_wrote(const struct attempt *attempt, const struct unit_key *unit, const char *row_name) {
    return worst_line(attempt, unit, row_name) != NULL;
}

struct explained_status attempt_row_status(struct arena *arena, const struct attempt *attempt,
                                           const struct unit_key *unit, const char *row_name) {
    const struct row *line = worst_line(attempt, unit, row_name);
    if (line)
        return line_status(line);
    if (attempt->ending != STATUS_OK)
        return (struct explained_status){attempt->ending, attempt->reason};
    return (struct explained_status){STATUS_MISSING, why_unwritten(arena, attempt, unit, row_name)};
}

struct explained_status attempt_status(struct arena *arena, const struct attempt *attempt,
                                       const struct unit_key *unit) {
    const struct row *line = worst_line(attempt, unit, NULL);
    /* A benchmark that reports a bad row and then exits 1 has said more than its exit status does. */
    if (line && !status_is_fine(line->status) &&
        (attempt->ending == STATUS_OK || line->status == STATUS_INCORRECT))
        return (struct explained_status){line->status,
                                         arena_printf(arena, "%s: %s", line->name, line_status(line).reason)};
    if (attempt->ending != STATUS_OK)
        return (struct explained_status){attempt->ending, attempt->reason};
    EACH (name, &unit->rows)
        if (!worst_line(attempt, unit, *name))
            return attempt_row_status(arena, attempt, unit, *name);
    return line && line->status == STATUS_SKIPPED ? line_status(line)
                                                  : (struct explained_status){STATUS_OK, NULL};
}
