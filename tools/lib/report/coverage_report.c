#include "report/reports.h"

#include "base/map.h"

/* An expected row or an unwell unit, as it is shown. */
struct entry {
    const char *suite, *platform, *node, *row, *variant, *shard, *status, *reason;
    struct pairs params;
    bool fine;
};

struct entries {
    LIST_OF(struct entry);
};

struct listing {
    struct entries rows, units;
};

#define RECORD entry
static const struct field entry_fields[] = {
    FIELD("suite", TEXT, ALWAYS, suite),     FIELD("platform", TEXT, ALWAYS, platform),
    FIELD("node", TEXT, OPTIONAL, node),     FIELD("row", TEXT, OPTIONAL, row),
    FIELD("params", PAIRS, ALWAYS, params),  FIELD("variant", TEXT, ALWAYS, variant),
    FIELD("shard", TEXT, OPTIONAL, shard),   FIELD("status", TEXT, OPTIONAL, status),
    FIELD("reason", TEXT, OPTIONAL, reason),
};
static const struct schema entry_schema = SCHEMA(entry_fields);
#undef RECORD

#define RECORD listing
static const struct field listing_fields[] = {
    FIELD_OF("rows", LIST, ALWAYS, rows, &entry_schema),
    FIELD_OF("units", LIST, OPTIONAL, units, &entry_schema),
};
static const struct schema listing_schema = SCHEMA(listing_fields);

static struct listing list_entries(struct arena *arena, const struct coverage *coverage, bool judged) {
    struct listing listing = {0};
    EACH (expected, &coverage->rows) {
        const struct row *row = &expected->row;
        bool known = judged || row->status == STATUS_SKIPPED;
        LIST_PUSH(arena, &listing.rows,
                  (struct entry){row->suite, row->platform, row->node, row->name, expected->variant,
                                 expected->shard, known ? status_names[row->status] : NULL,
                                 !known        ? NULL
                                 : row->reason ? row->reason
                                               : "",
                                 row->params, !judged || status_is_fine(row->status)});
    }
    EACH (each, &coverage->unwell_units) {
        const struct outcome *outcome = *each;
        const struct unit_key *unit = &outcome->unit;
        LIST_PUSH(arena, &listing.units,
                  (struct entry){unit->suite, unit->platform, outcome->node, NULL, unit->variant,
                                 outcome->shard, status_names[outcome->result.status], outcome->result.reason,
                                 unit->params, false});
    }
    return listing;
}

static void add_entries(struct table *table, const struct entries *entries, bool fine) {
    EACH (entry, entries)
        if (entry->fine == fine)
            table_add_row(
                table, (const char *[]){
                           entry->suite,
                           entry->platform,
                           entry->node,
                           entry->row ? entry->row : arena_printf(table->arena, "(unit %s)", entry->variant),
                           pairs_text(table->arena, &entry->params),
                           entry->status,
                           entry->reason,
                       });
}

static const char *summary(struct arena *arena, const struct coverage *coverage, bool judged) {
    size_t rows = coverage->rows.count, units = coverage->unwell_units.count;
    const char *count = arena_printf(arena, "%zu expected row%s", rows, plural(rows));
    if (!judged)
        return count;
    const char *tally = arena_printf(arena, "%s: %s", count, status_tally(arena, coverage->counts));
    if (!units)
        return tally;
    return arena_printf(arena, "%s; %zu unit%s wrote every row but did not end well", tally, units,
                        plural(units));
}

const char *coverage_report(struct arena *arena, const struct coverage *coverage, bool judged,
                            enum report_format format) {
    static const struct column columns[] = {
        {"suite", false},  {"platform", false}, {"node", false},   {"row", false},
        {"params", false}, {"status", false},   {"reason", false},
    };
    struct listing listing = list_entries(arena, coverage, judged);
    struct text out = {.arena = arena};
    if (format == REPORT_JSON) {
        codec_write(&out, NULL, &listing_schema, &listing, ONE_LINE);
        return out.bytes;
    }
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    add_entries(&table, &listing.rows, false);
    add_entries(&table, &listing.units, false);
    add_entries(&table, &listing.rows, true);
    /* The summary goes where the eye lands: the top of a page, and the bottom of a terminal. */
    if (format == REPORT_MARKDOWN)
        text_add(&out, arena_printf(arena, "**%s**\n\n", summary(arena, coverage, judged)));
    table_write(&out, &table, format);
    if (format == REPORT_TEXT)
        text_add(&out, arena_printf(arena, "%s\n", summary(arena, coverage, judged)));
    return out.bytes;
}

struct problem {
    const struct entry *first;
    struct strings names;
};

struct strings coverage_problems(struct arena *arena, const struct coverage *coverage) {
    struct listing listing = list_entries(arena, coverage, true);
    struct map by_cause = {.arena = arena};
    struct {
        LIST_OF(struct problem *);
    } problems = {0};
    EACH (unit, &listing.units)
        LIST_PUSH(arena, &listing.rows, *unit);
    EACH (entry, &listing.rows) {
        if (entry->fine)
            continue;
        const char *cause = arena_printf(arena, "%s\n%s\n%s", entry->shard ? entry->shard : entry->platform,
                                         entry->status, entry->reason ? entry->reason : "");
        struct problem *problem = map_get(&by_cause, cause);
        if (!problem) {
            map_add(&by_cause, cause, problem = ARENA_NEW(arena, struct problem));
            problem->first = entry;
            LIST_PUSH(arena, &problems, problem);
        }
        LIST_PUSH(arena, &problem->names,
                  label_with_params(arena, entry->row ? entry->row : entry->variant, &entry->params));
    }
    struct strings lines = {0};
    EACH (problem, &problems) {
        const struct entry *first = (*problem)->first;
        LIST_PUSH(arena, &lines,
                  arena_printf(arena, "%s on %s: %s (%s)", first->status,
                               first->node ? first->node : first->platform,
                               text_shorten(arena, strings_join(arena, &(*problem)->names, ", "), 600),
                               first->reason ? first->reason : "no reason was recorded"));
    }
    return lines;
}
