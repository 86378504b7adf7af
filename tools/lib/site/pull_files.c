#include "site/pull_files.h"

#include "base/program.h"
#include "model/gate_report.h"
#include "site/site_data.h"

static json_t *finding_json(struct arena *arena, const struct finding *finding, bool gated) {
    const struct row *row = &finding->row;
    json_t *series =
        json_pack("{sssosssbsi}", "key", row_key(arena, row), "name", site_row_json(row), "verdict",
                  verdict_names[finding->verdict], "gated", gated, "pairs", finding->pairs);
    json_object_set_new(series, "metric", json_of_text(row->metric));
    json_object_set_new(series, "unit", json_of_text(row->unit));
    json_object_set_new(series, "reason", json_of_text(finding->reason));
    json_object_set_new(series, "base", json_of_rounded(finding->base));
    json_object_set_new(series, "head", json_of_rounded(row->value));
    json_object_set_new(series, "change", json_of_rounded(finding->change));
    json_object_set_new(series, "low", json_of_rounded(finding->low));
    json_object_set_new(series, "high", json_of_rounded(finding->high));
    return series;
}

static void write_report(struct arena *arena, struct site_folder *site, const struct gate_report *report,
                         size_t run_number) {
    const struct judgement *judgement = &report->judgement;
    struct text out = {.arena = arena};
    json_t *series = json_array();
    EACH (finding, judgement)
        json_array_append_new(series, finding_json(arena, finding, true));
    EACH (finding, &report->ungated)
        json_array_append_new(series, finding_json(arena, finding, false));
    json_put(&out, json_pack("{sosososo}", "base", json_of_text(judgement->base_commit), "notes",
                             json_of_strings(&judgement->notes), "review",
                             json_of_strings(&judgement->review), "series", series));
    site_folder_write(site, arena_printf(arena, "runs/%zu-verdicts", run_number), &out);
}

const char *pull_file_write(struct site_folder *site, const struct record *record, size_t run_number) {
    if (!record->gates.count)
        return NULL;
    struct arena scratch = {0};
    struct gate_report report;
    struct error fault;
    const bool is_unreadable = gate_report_of(&scratch, &report, record, &fault);
    if (is_unreadable)
        say("warning: %s; the site leaves them out", fault.message);
    else
        write_report(&scratch, site, &report, run_number);
    arena_free(&scratch);
    return is_unreadable ? NULL : conclusion_names[report.judgement.conclusion];
}
