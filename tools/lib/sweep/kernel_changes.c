#include "sweep/kernel_changes.h"

#include <math.h>
#include <string.h>

#include "base/map.h"

struct change_tally {
    struct arena scratch;
    struct map by_name;
    struct {
        LIST_OF(struct kernel_change *);
    } all;
};

static struct kernel_change *change_named(struct change_tally *tally, const char *name) {
    struct kernel_change *change = map_get(&tally->by_name, name);
    if (!change) {
        change = ARENA_NEW(&tally->scratch, struct kernel_change);
        change->name = name;
        map_add(&tally->by_name, name, change);
        LIST_PUSH(&tally->scratch, &tally->all, change);
    }
    return change;
}

static void add_side(struct change_tally *tally, const struct cell *cell, bool is_head) {
    EACH (trace, &cell->traces)
        EACH (kernel, &trace->kernel_totals) {
            struct kernel_change *change = change_named(tally, kernel->name);
            *(is_head ? &change->head_us : &change->base_us) += kernel->us;
            *(is_head ? &change->head_calls : &change->base_calls) += kernel->calls;
        }
}

/* Traces hold whole nanoseconds, so anything finer is only the rounding of the sums. */
static double nanoseconds_changed(const struct kernel_change *change) {
    return round(fabs(change->head_us - change->base_us) * 1000);
}

static int compare_changes(const void *a, const void *b) {
    const struct kernel_change *x = a, *y = b;
    int order = COMPARE(nanoseconds_changed(y), nanoseconds_changed(x));
    return order ? order : strcmp(x->name, y->name);
}

/* A run on the CPU has operators that stand for device work, but no kernels. */
static size_t traces_with_kernels(const struct cell *cell) {
    size_t count = 0;
    EACH (trace, &cell->traces)
        count += trace->kernel_totals.count > 0;
    return count;
}

struct kernel_changes kernel_changes_of_cells(struct arena *arena, const struct cell *base,
                                              const struct cell *head) {
    struct kernel_changes changes = {0};
    if (traces_with_kernels(base) != traces_with_kernels(head))
        return changes;
    struct change_tally tally = {0};
    tally.by_name.arena = &tally.scratch;
    add_side(&tally, base, false);
    add_side(&tally, head, true);
    EACH (change, &tally.all)
        if (nanoseconds_changed(*change) > 0)
            LIST_PUSH(arena, &changes, **change);
    arena_free(&tally.scratch);
    LIST_SORT(&changes, compare_changes);
    return changes;
}

/* Puts all of a side's traces into one cell, whatever their ranks and folders. */
static int load_side(struct arena *arena, struct cell *pooled, struct strings *notes, const char *side,
                     const struct strings *paths, struct error *err) {
    struct sweep sweep;
    if (sweep_load(arena, &sweep, &(struct sweep_source){.paths = *paths}, BY_TOTAL, err))
        return -1;
    if (sweep.faults.count)
        return fail_input(err, "%s", sweep.faults.items[0]);
    EACH (cell, &sweep.cells)
        EACH (trace, &cell->traces) {
            LIST_PUSH(arena, &pooled->traces, *trace);
            struct strings losses = trace_losses(arena, trace);
            EACH (loss, &losses)
                LIST_PUSH(arena, notes, arena_printf(arena, "in the %s, %s", side, *loss));
        }
    if (!traces_with_kernels(pooled))
        return fail_input(err, "the %s's traces hold no device work; profile with ProfilerActivity.CUDA",
                          side);
    return 0;
}

int kernel_changes_of_files(struct arena *arena, struct kernel_changes *changes, struct strings *notes,
                            const struct strings *base_paths, const struct strings *head_paths,
                            struct error *err) {
    struct cell base = {0}, head = {0};
    if (load_side(arena, &base, notes, "base", base_paths, err) ||
        load_side(arena, &head, notes, "head", head_paths, err))
        return -1;
    size_t base_traces = traces_with_kernels(&base), head_traces = traces_with_kernels(&head);
    if (base_traces != head_traces)
        return fail_input(err, "the base has %zu trace%s and the head %zu, so their sums cannot be compared",
                          base_traces, plural(base_traces), head_traces);
    *changes = kernel_changes_of_cells(arena, &base, &head);
    return 0;
}
