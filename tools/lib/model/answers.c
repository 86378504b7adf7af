#include "model/answers.h"

#include "model/row_match.h"

/* The lines that answer one expected row. */
struct row_lines {
    const struct row *worst; /* NULL if the row was not written */
    bool is_measured;        /* it has a good line that is no competitor's, and so owes the suite's metrics */
    const struct row **by_metric; /* for each of those, a good line, or else any */
};

/* An attempt's lines, sorted by the expected row that each answers. */
struct sorted_lines {
    const struct attempt *attempt;
    const struct unit_key *unit;
    struct row_lines *rows;
    const struct row *worst_of_all, *first_unexpected;
};

static void keep_worse(const struct row **worst, const struct row *line) {
    if (!*worst || status_severity(line->status) > status_severity((*worst)->status))
        *worst = line;
}

static void add_line(struct row_lines *lines, const struct unit_key *unit, const struct row *line) {
    keep_worse(&lines->worst, line);
    if (unit_has_competitor(unit, &line->params))
        return;
    lines->is_measured |= line->status == STATUS_OK;
    const struct gated_metric *metric = unit_gated_metric(unit, line->metric);
    const struct row **kept = metric ? &lines->by_metric[metric - unit->metrics.items] : NULL;
    if (kept && (!*kept || line->status == STATUS_OK))
        *kept = line;
}

static struct sorted_lines sort_lines(struct arena *scratch, const struct attempt *attempt,
                                      const struct unit_key *unit) {
    struct sorted_lines lines = {attempt, unit,
                                 .rows = ARENA_ARRAY(scratch, struct row_lines, unit->rows.count)};
    for (size_t i = 0; i < unit->rows.count; i++)
        lines.rows[i].by_metric = ARENA_ARRAY(scratch, const struct row *, unit->metrics.count);
    const struct expected_names names = expected_names_of(scratch, unit);
    bool any_is_expected = false;
    EACH (line, &attempt->rows) {
        const char *const *answered = row_answers(&names, line->name);
        keep_worse(&lines.worst_of_all, line);
        if (answered)
            add_line(&lines.rows[answered - unit->rows.items], unit, line);
        else if (!lines.first_unexpected)
            lines.first_unexpected = line;
        any_is_expected |= answered != NULL;
    }
    /* Where the suite left the names to the tool, the expected row stands for all that was written. */
    if (unit->matching == MATCH_ANY && !any_is_expected && unit->rows.count) {
        EACH (line, &attempt->rows)
            add_line(&lines.rows[0], unit, line);
        for (size_t i = 1; i < unit->rows.count; i++)
            lines.rows[i] = lines.rows[0];
    }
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

/* Fine unless the row owes the metric and lacks it. */
static struct explained_status metric_status(struct arena *arena, const struct sorted_lines *lines,
                                             size_t row, size_t metric) {
    const struct attempt *attempt = lines->attempt;
    const struct row *line = lines->rows[row].by_metric[metric];
    if (!lines->rows[row].is_measured || (line && line->status != STATUS_SKIPPED))
        return (struct explained_status){STATUS_OK, NULL};
    if (!line && attempt->ending != STATUS_OK)
        return (struct explained_status){attempt->ending, attempt->reason};
    const char *reason = arena_printf(arena, "the suite's \"metrics\" name %s, which \"%s\" lacks",
                                      lines->unit->metrics.items[metric].name, lines->unit->rows.items[row]);
    if (line)
        reason = arena_printf(arena, "%s: %s", reason, line_status(line).reason);
    return (struct explained_status){STATUS_MISSING, reason};
}

static struct explained_status row_status(struct arena *arena, const struct sorted_lines *lines, size_t row) {
    const struct attempt *attempt = lines->attempt;
    const struct row *worst = lines->rows[row].worst;
    if (!worst && attempt->ending != STATUS_OK)
        return (struct explained_status){attempt->ending, attempt->reason};
    if (!worst)
        return (struct explained_status){STATUS_MISSING,
                                         why_unwritten(arena, lines, lines->unit->rows.items[row])};
    struct explained_status result = line_status(worst);
    for (size_t metric = 0; result.status == STATUS_OK && metric < lines->unit->metrics.count; metric++) {
        const struct explained_status of_metric = metric_status(arena, lines, row, metric);
        result = of_metric.status == STATUS_OK ? result : of_metric;
    }
    return result;
}

struct explained_status excuse_competitor(struct arena *arena, const struct unit_key *unit,
                                          const struct pairs *params, struct explained_status result) {
    if (status_is_fine(result.status) || !unit_has_competitor(unit, params))
        return result;
    return (struct explained_status){
        STATUS_SKIPPED, arena_printf(arena, "a competitor, and %s%s%s", status_names[result.status],
                                     result.reason ? ": " : "", result.reason ? result.reason : "")};
}

struct answer *attempt_answers(struct arena *arena, const struct attempt *attempt,
                               const struct unit_key *unit) {
    struct arena scratch = {0};
    const struct sorted_lines lines = sort_lines(&scratch, attempt, unit);
    struct answer *answers = ARENA_ARRAY(arena, struct answer, unit->rows.count);
    for (size_t row = 0; row < unit->rows.count; row++) {
        answers[row].result = excuse_competitor(arena, unit, &unit->params, row_status(arena, &lines, row));
        answers[row].written = lines.rows[row].worst != NULL;
    }
    arena_free(&scratch);
    return answers;
}

struct rows attempt_lacking_metrics(struct arena *arena, const struct attempt *attempt,
                                    const struct unit_key *unit) {
    struct rows lacking = {0};
    if (!unit->metrics.count)
        return lacking;
    struct arena scratch = {0};
    const struct sorted_lines lines = sort_lines(&scratch, attempt, unit);
    for (size_t row = 0; row < unit->rows.count; row++)
        for (size_t metric = 0; metric < unit->metrics.count; metric++) {
            const struct explained_status result = metric_status(arena, &lines, row, metric);
            if (result.status != STATUS_OK)
                LIST_PUSH(arena, &lacking,
                          (struct row){.name = unit->rows.items[row],
                                       .metric = unit->metrics.items[metric].name,
                                       .status = result.status,
                                       .reason = result.reason});
        }
    arena_free(&scratch);
    return lacking;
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
