#include "model/answers.h"

#include "model/row_match.h"

/* An attempt's lines, sorted by the expected row that each answers. */
struct sorted_lines {
    const struct attempt *attempt;
    const struct unit_key *unit;
    const struct row **worst; /* for each expected row; NULL if it was not written */
    const struct row *worst_of_all, *first_unexpected;
};

static void keep_worse(const struct row **worst, const struct row *line) {
    if (!*worst || status_severity(line->status) > status_severity((*worst)->status))
        *worst = line;
}

static struct sorted_lines sort_lines(struct arena *scratch, const struct attempt *attempt,
                                      const struct unit_key *unit) {
    struct sorted_lines lines = {attempt, unit,
                                 .worst = ARENA_ARRAY(scratch, const struct row *, unit->rows.count)};
    const struct expected_names names = expected_names_of(scratch, unit);
    bool any_is_expected = false;
    EACH (line, &attempt->rows) {
        const char *const *answered = row_answers(&names, line->name);
        keep_worse(&lines.worst_of_all, line);
        if (answered)
            keep_worse(&lines.worst[answered - unit->rows.items], line);
        else if (!lines.first_unexpected)
            lines.first_unexpected = line;
        any_is_expected |= answered != NULL;
    }
    /* Where the suite left the names to the tool, the expected row stands for all that was written. */
    if (unit->matching == MATCH_ANY && !any_is_expected)
        for (size_t i = 0; i < unit->rows.count; i++)
            lines.worst[i] = lines.worst_of_all;
    return lines;
}

static struct explained_status line_status(const struct row *row) {
    bool unexplained = row->status != STATUS_OK && !row->reason;
    return (struct explained_status){row->status, unexplained ? "the benchmark gave no reason" : row->reason};
}

static const char *why_unwritten(struct arena *arena, const struct sorted_lines *lines, const char *name) {
    const struct attempt *attempt = lines->attempt;
    if (!attempt->rows.count)
        return attempt->reason ? attempt->reason
                               : "the command ended well but wrote nothing to $KERNLAP_RESULTS";
    if (lines->first_unexpected)
        return arena_printf(arena,
                            "the command did not write \"%s\", but wrote \"%s\", which is not expected", name,
                            text_shorten(arena, lines->first_unexpected->name, 80));
    return arena_printf(arena, "the command ended well but did not write \"%s\"", name);
}

static struct explained_status row_status(struct arena *arena, const struct sorted_lines *lines, size_t row) {
    const struct attempt *attempt = lines->attempt;
    if (lines->worst[row])
        return line_status(lines->worst[row]);
    if (attempt->ending != STATUS_OK)
        return (struct explained_status){attempt->ending, attempt->reason};
    return (struct explained_status){STATUS_MISSING,
                                     why_unwritten(arena, lines, lines->unit->rows.items[row])};
}

struct answer *attempt_answers(struct arena *arena, const struct attempt *attempt,
                               const struct unit_key *unit) {
    struct arena scratch = {0};
    const struct sorted_lines lines = sort_lines(&scratch, attempt, unit);
    struct answer *answers = ARENA_ARRAY(arena, struct answer, unit->rows.count);
    for (size_t row = 0; row < unit->rows.count; row++)
        answers[row] = (struct answer){row_status(arena, &lines, row), lines.worst[row] != NULL};
    arena_free(&scratch);
    return answers;
}

static struct explained_status unit_status(struct arena *arena, const struct sorted_lines *lines) {
    const struct attempt *attempt = lines->attempt;
    const struct row *line = lines->worst_of_all;
    /* A benchmark that reports a bad row and then exits 1 has said more than its exit status does. */
    if (line && !status_is_fine(line->status) &&
        (attempt->ending == STATUS_OK || line->status == STATUS_INCORRECT))
        return (struct explained_status){line->status,
                                         arena_printf(arena, "%s: %s", line->name, line_status(line).reason)};
    if (attempt->ending != STATUS_OK)
        return (struct explained_status){attempt->ending, attempt->reason};
    for (size_t row = 0; row < lines->unit->rows.count; row++) {
        const struct explained_status result = row_status(arena, lines, row);
        if (!status_is_fine(result.status))
            return result;
    }
    return line && line->status == STATUS_SKIPPED ? line_status(line)
                                                  : (struct explained_status){STATUS_OK, NULL};
}

struct explained_status attempt_status(struct arena *arena, const struct attempt *attempt,
                                       const struct unit_key *unit) {
    struct arena scratch = {0};
    const struct sorted_lines lines = sort_lines(&scratch, attempt, unit);
    const struct explained_status result = unit_status(arena, &lines);
    arena_free(&scratch);
    return result;
}
