#include "report/reports.h"

#include "base/clock.h"

struct entry {
    struct finding finding;
    const char *run;
    int64_t date;
    int lasted;
    bool recovered;
};

struct listing {
    int runs, failed_runs, series, suspects;
    struct {
        LIST_OF(struct entry);
    } alarms;
};

#define RECORD entry
static const struct field entry_fields[] = {
    FIELD("run", TEXT, ALWAYS, run),
    FIELD("date", DATE, OPTIONAL, date),
    FIELD_OF("", INLINE, ALWAYS, finding, &finding_schema),
    FIELD("lasted", COUNT, ALWAYS, lasted),
    FIELD("recovered", BOOL, ALWAYS, recovered),
};
static const struct schema entry_schema = SCHEMA(entry_fields);
#undef RECORD

#define RECORD listing
static const struct field listing_fields[] = {
    FIELD("runs", COUNT, ALWAYS, runs),
    FIELD("failed_runs", COUNT, ALWAYS, failed_runs),
    FIELD("series", COUNT, ALWAYS, series),
    FIELD("suspects", COUNT, ALWAYS, suspects),
    FIELD_OF("alarms", LIST, ALWAYS, alarms, &entry_schema),
};
static const struct schema listing_schema = SCHEMA(listing_fields);

const char *replay_report(struct arena *arena, const struct replay *replay, enum report_format format) {
    static const struct column columns[] = {{"run", false},    {"date", false},  {"suite", false},
                                            {"series", false}, {"change", true}, {"afterwards", false},
                                            {"note", false}};
    struct listing listing = {(int)replay->run_count,
                              (int)replay->failed_runs,
                              (int)replay->series_count,
                              (int)replay->suspects,
                              {0}};
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    struct text out = {.arena = arena};
    size_t recovered = 0;
    EACH (alarm, replay) {
        struct entry entry = {alarm->finding, alarm->run->id, alarm->run->undated ? 0 : alarm->run->date,
                              alarm->lasted, alarm->recovered};
        entry.finding.fails = true;
        LIST_PUSH(arena, &listing.alarms, entry);
        recovered += alarm->recovered;
        table_add_row(
            &table,
            (const char *[]){
                entry.run, entry.date ? arena_printf(arena, "%.10s", date_text(arena, entry.date)) : NULL,
                entry.finding.row.suite, row_label(arena, &entry.finding.row),
                change_text(arena, entry.finding.change),
                alarm->recovered ? arena_printf(arena, "recovered after %d runs", alarm->lasted) : "stayed",
                entry.finding.reason});
    }
    if (format == REPORT_JSON) {
        codec_write(&out, NULL, &listing_schema, &listing, ONE_LINE);
        return out.bytes;
    }
    const char *summary = arena_printf(arena,
                                       "%d of %d runs would have failed, for %zu slowdown%s in %d series; "
                                       "%zu of those recovered. Suspects, which do not fail: %d.\n",
                                       listing.failed_runs, listing.runs, replay->count,
                                       plural(replay->count), listing.series, recovered, listing.suspects);
    text_add(&out, format == REPORT_MARKDOWN ? arena_printf(arena, "%s\n", summary) : "");
    table_write(&out, &table, format);
    text_add(&out, format == REPORT_TEXT ? summary : "");
    return out.bytes;
}
