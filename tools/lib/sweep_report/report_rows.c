/* Each cell's figures as a rows file, for the store and the gates. */
#include <math.h>

#include "sweep_report/reports.h"

struct rows_report {
    struct text out;
    const struct run_info *run;
};

static struct number to_nanosecond(double us) {
    return (struct number){round(us * 1000) / 1000, true};
}

static void add_time(struct rows_report *writer, struct row row, const char *metric, double us) {
    row.metric = metric;
    row.value = to_nanosecond(us);
    row.unit = "us";
    row.better = BETTER_LOWER;
    row_write(&writer->out, &row, writer->run);
}

static void add_matmul(struct rows_report *writer, struct row row, const struct matmul *matmul) {
    row.name = matmul->label;
    struct row timed = row;
    timed.q1 = to_nanosecond(matmul->calls.us[Q_LOWER]);
    timed.q3 = to_nanosecond(matmul->calls.us[Q_UPPER]);
    timed.sample_count = (int)fmin((double)matmul->calls.count, INT32_MAX);
    add_time(writer, timed, "time", matmul->calls.us[Q_MEDIAN]);
    add_time(writer, row, "range", matmul_range(matmul));
    add_time(writer, row, "total", matmul->total_us);
}

static bool shares_params(const struct sweep *sweep, const struct cell *cell) {
    EACH (other, &sweep->cells)
        if (other != cell && pairs_compare(&other->unit.params, &cell->unit.params) == 0 &&
            text_equal(other->unit.platform, cell->unit.platform) && text_equal(other->node, cell->node))
            return true;
    return false;
}

const char *trace_report_rows(struct arena *arena, const struct survey *survey) {
    struct rows_report writer = {{.arena = arena}, &survey->head->run};
    EACH (cell, &survey->head->cells) {
        const struct unit_key *unit = &cell->unit;
        struct row row = {.suite = unit->suite,
                          .platform = unit->platform,
                          .node = cell->node,
                          .name = "timeline",
                          .revision = unit->revision};
        pairs_set_all(arena, &row.params, &unit->params);
        if (shares_params(survey->head, cell)) /* or two cells would be one series */
            pairs_set(arena, &row.params, "cell", cell->label);
        if (!cell->measured_traces) {
            bool empty = cell->verdict.status == STATUS_OK;
            row.status = empty ? STATUS_SKIPPED : cell->verdict.status;
            row.reason = empty ? "no device work was recorded" : cell->verdict.reason;
            row_write(&writer.out, &row, writer.run);
            continue;
        }
        add_time(&writer, row, timeline_part_names[TIME_TOTAL], cell->timeline.us[TIME_TOTAL]);
        for (size_t i = 0; i < TIME_TOTAL; i++)
            add_time(&writer, row, timeline_part_names[i], cell->timeline.us[i]);
        struct matmuls top = survey_top(survey, &cell->matmuls);
        EACH (matmul, &top)
            add_matmul(&writer, row, matmul);
    }
    return text_string(&writer.out);
}
