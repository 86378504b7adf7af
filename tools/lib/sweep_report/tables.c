#include "sweep_report/tables.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SHOWN_NAME = 60 };

#define TABLE(arena, columns) ((struct table){arena, columns, COUNT_OF(columns), {0}})

const char *microseconds_text(struct arena *arena, double us) {
    return arena_printf(arena, "%.*f", us >= 1000 || us == 0 ? 0 : us >= 10 ? 1 : us >= 1 ? 2 : 3, us);
}

const char *short_name(struct arena *arena, const char *name) {
    return text_shorten(arena, name, LONGEST_SHOWN_NAME);
}

const char *absence_word(const struct cell *cell) {
    if (!cell)
        return "no such cell";
    return cell->verdict.status == STATUS_OK ? "not called" : status_names[cell->verdict.status];
}

const char *reference_phrase(const struct survey *survey) {
    if (survey->base)
        return "the same cell of the base";
    const struct cell *reference = NULL;
    EACH (contrast, &survey->contrasts) {
        if (reference && contrast->reference && contrast->reference != reference)
            return "the first measured cell of its variant and platform";
        reference = reference ? reference : contrast->reference;
    }
    return "the first measured cell";
}

const char *trace_title(struct arena *arena, const struct cell *cell, const struct trace *trace) {
    const char *place = cell->unit.variant ? cell->label : trace->path;
    return trace->header.rank.known ? arena_printf(arena, "%s rank %.0f", place, trace->header.rank.value)
                                    : place;
}

static const char *count_text(struct arena *arena, size_t count) {
    return arena_printf(arena, "%zu", count);
}

static void add_cell_row(struct table *table, const struct cell *cell, const char *side) {
    struct arena *arena = table->arena;
    const char *times[TIME_PART_COUNT] = {0};
    for (size_t i = 0; i < TIME_PART_COUNT && cell->measured_traces; i++)
        times[i] = microseconds_text(arena, cell->timeline.us[i]);
    table_add_row(table,
                  (const char *[]){cell->label, side, status_names[cell->verdict.status],
                                   cell->traces.count ? count_text(arena, cell->traces.count) : NULL,
                                   times[TIME_COMPUTE], times[TIME_EXPOSED_COMM], times[TIME_EXPOSED_MEMCPY],
                                   times[TIME_IDLE], times[TIME_TOTAL], cell->verdict.reason});
}

struct table table_of_cells(struct arena *arena, const struct survey *survey) {
    static const struct column columns[] = {
        {"cell", false},   {"sweep", false},       {"status", false},        {"traces", true},
        {"compute", true}, {"exposed comm", true}, {"exposed copies", true}, {"idle", true},
        {"total", true},   {"note", false}};
    struct table table = TABLE(arena, columns);
    EACH (contrast, &survey->contrasts) {
        if (survey->base && contrast->reference)
            add_cell_row(&table, contrast->reference, "base");
        add_cell_row(&table, contrast->cell, survey->base ? "head" : NULL);
    }
    return table;
}

static const char *median_text(struct arena *arena, const struct distribution *distribution) {
    return distribution->count ? microseconds_text(arena, distribution->us[Q_MEDIAN]) : NULL;
}

static const char *median_in(struct arena *arena, const struct cell *cell, const char *label) {
    const struct matmul *matmul = cell ? cell_matmul(cell, label) : NULL;
    return matmul ? median_text(arena, &matmul->calls) : absence_word(cell);
}

struct table table_of_changes(struct arena *arena, const struct survey *survey) {
    static const struct column columns[] = {{"matmul", false}, {"cell", false}, {"calls", true},
                                            {"range", true},   {"base", true},  {"median", true},
                                            {"change", true}};
    struct table table = TABLE(arena, columns);
    EACH (shown, &survey->shown)
        EACH (contrast, &survey->contrasts) {
            const struct matmul *matmul = cell_matmul(contrast->cell, shown->label);
            table_add_row(&table,
                          (const char *[]){
                              contrast == survey->contrasts.items ? short_name(arena, shown->label) : NULL,
                              contrast->cell->label, matmul ? count_text(arena, matmul->calls.count) : NULL,
                              matmul ? microseconds_text(arena, matmul_range(matmul)) : NULL,
                              survey->base ? median_in(arena, contrast->reference, shown->label) : NULL,
                              median_in(arena, contrast->cell, shown->label),
                              change_text(arena, contrast_change(contrast, shown->label))});
        }
    return table;
}

struct table table_of_kernel_changes(struct arena *arena, const struct survey *survey) {
    static const struct column columns[] = {{"change", true},    {"kernel", false}, {"cell", false},
                                            {"base", true},      {"head", true},    {"base calls", true},
                                            {"head calls", true}};
    struct table table = TABLE(arena, columns);
    EACH (contrast, &survey->contrasts)
        EACH (kernel, &contrast->kernel_changes) {
            double change = kernel->head_us - kernel->base_us;
            const char *signed_change =
                arena_printf(arena, "%c%s", change < 0 ? '-' : '+', microseconds_text(arena, fabs(change)));
            table_add_row(&table, (const char *[]){signed_change, short_name(arena, kernel->name),
                                                   survey->contrasts.count > 1 ? contrast->cell->label : NULL,
                                                   microseconds_text(arena, kernel->base_us),
                                                   microseconds_text(arena, kernel->head_us),
                                                   count_text(arena, kernel->base_calls),
                                                   count_text(arena, kernel->head_calls)});
        }
    return table;
}

const char *overlap_text(struct arena *arena, const struct matmul *matmul) {
    const struct overlap *overlap = &matmul->slowest_overlap;
    if (!overlap->count)
        return NULL;
    return arena_printf(arena, "%s%s for %.0f%% of it", short_name(arena, overlap->longest),
                        overlap->count > 1 ? arena_printf(arena, " and %zu more", overlap->count - 1) : "",
                        100 * overlap->us / matmul->calls.us[Q_MAX]);
}

/* Empty where the label, as it is shown, already names the kernel. */
static const char *kernel_column(struct arena *arena, const struct matmul *matmul) {
    bool label_is_kernel = text_equal(matmul->label, matmul->kernel);
    bool is_shown = label_is_kernel || strstr(short_name(arena, matmul->label), matmul->kernel);
    return is_shown ? NULL : short_name(arena, matmul->kernel);
}

struct table table_of_matmuls(struct arena *arena, const struct matmuls *matmuls) {
    static const struct column columns[] = {{"matmul", false},
                                            {"calls", true},
                                            {"min", true},
                                            {"median", true},
                                            {"p95", true},
                                            {"max", true},
                                            {"range", true},
                                            {"total", true},
                                            {"alone", true},
                                            {"beside comm", true},
                                            {"beside the slowest", false},
                                            {"kernel", false}};
    struct table table = TABLE(arena, columns);
    EACH (matmul, matmuls) {
        const double *us = matmul->calls.us;
        table_add_row(&table, (const char *[]){
                                  short_name(arena, matmul->label), count_text(arena, matmul->calls.count),
                                  microseconds_text(arena, us[Q_MIN]), microseconds_text(arena, us[Q_MEDIAN]),
                                  microseconds_text(arena, us[Q_P95]), microseconds_text(arena, us[Q_MAX]),
                                  microseconds_text(arena, matmul_range(matmul)),
                                  microseconds_text(arena, matmul->total_us),
                                  matmul->beside.count ? median_text(arena, &matmul->alone) : NULL,
                                  median_text(arena, &matmul->beside), overlap_text(arena, matmul),
                                  kernel_column(arena, matmul)});
    }
    return table;
}

struct strings trace_facts(struct arena *arena, const struct trace *trace) {
    struct strings facts = {0};
    const double *line = trace->timeline.us, *sums = trace->class_us;
    const size_t *kernels = trace->class_kernels;
    if (trace->device_events) {
        LIST_PUSH(arena, &facts,
                  arena_printf(arena, "Matmul kernels: %zu found by operator, %zu by name.",
                               kernels[CLASS_MATMUL], kernels[CLASS_MATMUL_BY_NAME]));
        LIST_PUSH(arena, &facts,
                  arena_printf(
                      arena, "Timeline: compute %s, exposed comm %s, exposed copies %s, idle %s, total %s.",
                      microseconds_text(arena, line[TIME_COMPUTE]),
                      microseconds_text(arena, line[TIME_EXPOSED_COMM]),
                      microseconds_text(arena, line[TIME_EXPOSED_MEMCPY]),
                      microseconds_text(arena, line[TIME_IDLE]), microseconds_text(arena, line[TIME_TOTAL])));
        LIST_PUSH(arena, &facts,
                  arena_printf(
                      arena, "Kernel time: matmuls %s, other operators %s, collectives %s, unclassified %s.",
                      microseconds_text(arena, sums[CLASS_MATMUL] + sums[CLASS_MATMUL_BY_NAME]),
                      microseconds_text(arena, sums[CLASS_OTHER_OPERATOR]),
                      microseconds_text(arena, sums[CLASS_COLLECTIVE]),
                      microseconds_text(arena, sums[CLASS_UNCLASSIFIED])));
    }
    struct strings caveats = trace_caveats(arena, trace);
    EACH (caveat, &caveats)
        LIST_PUSH(arena, &facts, arena_printf(arena, "Note: %s.", *caveat));
    return facts;
}
