#include "report/reports.h"

#include <math.h>

#include "base/quantity.h"

enum { SHOWN_VARIANTS = 3 };

static const char *variants_of(struct arena *arena, const struct shard *shard) {
    struct strings names = {0};
    EACH (unit, &shard->units)
        if (!unit->skip && (!names.count || !text_equal(names.items[names.count - 1], unit->key.variant)))
            LIST_PUSH(arena, &names, unit->key.variant);
    if (names.count <= SHOWN_VARIANTS)
        return strings_join(arena, &names, ", ");
    return arena_printf(arena, "%s, %s and %zu more", names.items[0], names.items[1], names.count - 2);
}

static const char *basis_of(struct arena *arena, const struct shard *shard) {
    bool used[ESTIMATE_AT_LEAST + 1] = {0};
    EACH (unit, &shard->units)
        used[unit->estimate_source] |= !unit->skip;
    struct strings names = {0};
    for (size_t source = 0; source < COUNT_OF(used); source++)
        if (used[source])
            LIST_PUSH(arena, &names, estimate_source_names[source]);
    return strings_join(arena, &names, ", ");
}

const char *plan_report(struct arena *arena, const struct plan *plan, const struct strings *warnings,
                        enum report_format format) {
    static const struct column columns[] = {
        {"shard", false}, {"variants", false}, {"units", true},    {"skipped", true}, {"estimate", true},
        {"basis", false}, {"budget", true},    {"headroom", true}, {"timeout", true},
    };
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    size_t units = 0, rows = 0;
    double longest = 0, total = 0;
    EACH (shard, &plan->shards) {
        size_t skipped = 0;
        EACH (unit, &shard->units) {
            skipped += unit->skip != NULL;
            rows += unit->key.rows.count;
        }
        units += shard->units.count;
        total += shard->estimate_seconds;
        longest = fmax(longest, shard->estimate_seconds);
        table_add_row(&table,
                      (const char *[]){
                          shard->id,
                          variants_of(arena, shard),
                          arena_printf(arena, "%zu", shard->units.count - skipped),
                          skipped ? arena_printf(arena, "%zu", skipped) : NULL,
                          duration_text(arena, shard->estimate_seconds),
                          basis_of(arena, shard),
                          duration_text(arena, shard->budget_seconds),
                          arena_printf(arena, "%.0f%%",
                                       floor(100 * (1 - shard->estimate_seconds / shard->budget_seconds))),
                          duration_text(arena, shard->timeout_minutes * MINUTE),
                      });
    }
    struct text out = {.arena = arena};
    if (format == REPORT_MARKDOWN)
        EACH (warning, warnings)
            text_add(&out, arena_printf(arena, "**Warning:** %s\n\n", markdown_text(arena, *warning)));
    table_write(&out, &table, format);
    const char *run =
        format == REPORT_MARKDOWN ? markdown_text(arena, plan->run.id) : text_printable(arena, plan->run.id);
    text_add(
        &out,
        arena_printf(arena,
                     "%s%s %s: %zu row%s from %zu unit%s in %zu shard%s; about %s in all, %s the longest\n",
                     format == REPORT_MARKDOWN ? "\n" : "", plan->run.trial ? "Trial run" : "Run", run, rows,
                     plural(rows), units, plural(units), plan->shards.count, plural(plan->shards.count),
                     duration_text(arena, total), duration_text(arena, longest)));
    return out.bytes;
}
