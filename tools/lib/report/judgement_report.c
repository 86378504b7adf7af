#include "report/reports.h"

#include <math.h>

enum { LONGEST_LIST = 50 };

const char *change_text(struct arena *arena, struct number change) {
    double percent = round(1000 * change.value) / 10 + 0.0; /* the sum turns -0 into 0 */
    return !change.known ? NULL : arena_printf(arena, fabs(percent) < 1e6 ? "%+.1f%%" : "%+.1e%%", percent);
}

const char *value_text(struct arena *arena, struct number value, const char *unit, double scale) {
    static const char *const times[] = {"ns", "us", "ms", "s"};
    for (size_t i = 0; i + 1 < COUNT_OF(times) && scale >= 1e4; i++)
        if (text_equal(unit, times[i]))
            unit = times[i + 1], scale /= 1000, value.value /= 1000;
    for (size_t i = COUNT_OF(times) - 1; i > 0 && scale > 0 && scale < 0.01; i--)
        if (text_equal(unit, times[i]))
            unit = times[i - 1], scale *= 1000, value.value *= 1000;
    bool whole = fabs(value.value) >= 1e4 && fabs(value.value) < 1e9;
    return value.known ? arena_printf(arena, whole ? "%.0f%s%s" : "%.4g%s%s", value.value,
                                      unit && *unit ? " " : "", unit ? unit : "")
                       : NULL;
}

/* A column that says the same of every series says nothing. */
struct variety {
    bool suite, platform, metric;
};

static struct variety variety_of(const struct judgement *judgement) {
    struct variety variety = {0};
    const char *metric = NULL;
    EACH (finding, judgement) {
        metric = metric ? metric : finding->row.metric;
        variety.suite |= !text_equal(finding->row.suite, judgement->items[0].row.suite);
        variety.platform |= !text_equal(finding->row.platform, judgement->items[0].row.platform);
        variety.metric |= finding->row.metric && !text_equal(finding->row.metric, metric);
    }
    return variety;
}

static bool is_quiet(const struct finding *finding) {
    return finding->verdict == VERDICT_SAME || finding->verdict == VERDICT_SKIPPED ||
           finding->verdict == VERDICT_NEW;
}

static void add_table(struct text *out, const struct judgement *judgement, bool quiet,
                      enum report_format format) {
    static const char *const range_titles[] = {[AGAINST_PAIRS] = "95% interval",
                                               [AGAINST_FILE] = "",
                                               [AGAINST_GOLDEN] = "allowed",
                                               [AGAINST_HISTORY] = "noise band",
                                               [AGAINST_FLEET] = ""};
    const struct column columns[] = {
        {"verdict", false},
        {"suite", false},
        {"platform", false},
        {"node", false},
        {"row", false},
        {"params", false},
        {"metric", false},
        {"base", true},
        {"head", true},
        {"change", true},
        {range_titles[judgement->baseline], true},
        {"pairs", true},
        {"note", false},
    };
    struct arena *arena = out->arena;
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    struct variety variety = variety_of(judgement);
    EACH (finding, judgement) {
        const struct row *row = &finding->row;
        if (is_quiet(finding) != quiet ||
            (quiet && judgement->baseline == AGAINST_FLEET && finding->verdict == VERDICT_SAME))
            continue;
        double scale = finding->base.known ? finding->base.value : row->value.value;
        bool ranged = finding->low.known && finding->high.known;
        table_add_row(
            &table, (const char *[]){
                        verdict_names[finding->verdict], variety.suite ? row->suite : NULL,
                        variety.platform ? row->platform : NULL, row->node, row->name,
                        pairs_text(arena, &row->params), variety.metric ? row->metric : NULL,
                        value_text(arena, finding->base, row->unit, scale),
                        value_text(arena, row->value, row->unit, scale), change_text(arena, finding->change),
                        ranged ? arena_printf(arena, "%s to %s", change_text(arena, finding->low),
                                              change_text(arena, finding->high))
                               : NULL,
                        finding->pairs ? arena_printf(arena, "%d", finding->pairs) : NULL, finding->reason});
    }
    table_write(out, &table, format);
    text_add(out, table.cells.count ? "\n" : "");
}

static const char *headline(struct arena *arena, const struct judgement *judgement) {
    static const char *const words[] = {"Pass", "Inconclusive", "Fail"};
    /* Slowdowns that an earlier run has failed for let this one through, but it is no pass. */
    const bool still_slower = judgement->counts[VERDICT_SLOWER] && judgement->conclusion != GATE_FAIL;
    struct strings parts = {0};
    for (int kind = 0; kind < VERDICT_COUNT; kind++)
        if (judgement->counts[kind])
            LIST_PUSH(arena, &parts,
                      arena_printf(arena, "%zu %s%s", judgement->counts[kind],
                                   still_slower && kind == VERDICT_SLOWER ? "still " : "",
                                   verdict_names[kind]));
    return arena_printf(arena, "%s: %s", still_slower ? "No new slowdown" : words[judgement->conclusion],
                        parts.count ? strings_join(arena, &parts, ", ") : "no series");
}

/* Our own words are trusted as Markdown. Any that quote a name are not. */
static void add_list(struct text *out, const char *title, const struct strings *lines, bool trusted,
                     enum report_format format) {
    struct arena *arena = out->arena;
    bool markdown = format == REPORT_MARKDOWN;
    if (!lines->count)
        return;
    if (title)
        text_add(out, arena_printf(arena, markdown ? "**%s**\n\n" : "%s:\n", title));
    for (size_t i = 0; i < lines->count && (i < LONGEST_LIST || !markdown); i++)
        text_add(out, arena_printf(arena, "- %s\n",
                                   trusted    ? lines->items[i]
                                   : markdown ? markdown_text(arena, lines->items[i])
                                              : text_printable(arena, lines->items[i])));
    if (markdown && lines->count > LONGEST_LIST)
        text_add(out,
                 arena_printf(arena, "- and %zu more, which are in the log\n", lines->count - LONGEST_LIST));
    text_add(out, "\n");
}

const char *judgement_report(struct arena *arena, const struct judgement *judgement,
                             enum report_format format) {
    struct text out = {.arena = arena}, quiet = {.arena = arena};
    if (format == REPORT_JSON) {
        codec_write(&out, &judgement_format, &judgement_schema, judgement, ONE_LINE);
        return out.bytes;
    }
    struct strings notes = judgement->notes;
    for (size_t i = 0; i < judgement->caveats; i++) {
        text_add(&out, arena_printf(arena, format == REPORT_MARKDOWN ? "**%s**\n\n" : "%s\n\n",
                                    format == REPORT_MARKDOWN ? markdown_text(arena, notes.items[0])
                                                              : text_printable(arena, notes.items[0])));
        notes = (struct strings){notes.items + 1, notes.count - 1, 0};
    }
    struct strings steps = next_steps(arena, judgement);
    add_table(&quiet, judgement, true, format);
    if (format == REPORT_MARKDOWN) {
        text_add(&out, arena_printf(arena, "### %s\n\n", headline(arena, judgement)));
        add_list(&out, NULL, &notes, false, format);
        add_list(&out, "For the reviewer", &judgement->review, false, format);
        culprits_report(&out, judgement, format);
    }
    add_table(&out, judgement, false, format);
    if (format == REPORT_TEXT) {
        text_add(&out, text_string(&quiet));
        culprits_report(&out, judgement, format);
        add_list(&out, NULL, &notes, false, format);
        add_list(&out, "For the reviewer", &judgement->review, false, format);
    }
    add_list(&out, "What to do", &steps, true, format);
    if (format == REPORT_TEXT)
        text_add(&out, arena_printf(arena, "%s\n", headline(arena, judgement)));
    else if (quiet.length)
        text_add(&out, arena_printf(arena, "<details><summary>The other series</summary>\n\n%s</details>\n",
                                    quiet.bytes));
    return out.bytes;
}

static const char *finding_line(struct arena *arena, const struct finding *finding) {
    const char *change = change_text(arena, finding->change);
    return arena_printf(arena, "%s: %s%s%s%s%s%s", verdict_names[finding->verdict],
                        row_label(arena, &finding->row), change ? ", " : "", change ? change : "",
                        finding->reason ? " (" : "", finding->reason ? finding->reason : "",
                        finding->reason ? ")" : "");
}

struct strings judgement_failures(struct arena *arena, const struct judgement *judgement) {
    struct strings lines = {0};
    EACH (finding, judgement)
        if (finding->fails)
            LIST_PUSH(arena, &lines, finding_line(arena, finding));
    return lines.count || judgement->conclusion != GATE_FAIL ? lines : judgement->notes;
}

struct strings judgement_cautions(struct arena *arena, const struct judgement *judgement) {
    struct strings lines = {0};
    EACH (line, &judgement->review)
        LIST_PUSH(arena, &lines, *line);
    EACH (finding, judgement)
        if (!finding->fails &&
            finding->verdict <=
                (judgement->baseline == AGAINST_PAIRS ? VERDICT_INCONCLUSIVE : VERDICT_REMOVED))
            LIST_PUSH(arena, &lines, finding_line(arena, finding));
    return lines;
}
