#include "sweep/sweep.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "sweep/layouts.h"

struct sweep_loader {
    struct arena *arena;
    struct sweep *sweep;
    const struct sweep_source *source;
};

/* The last "rank3", "rank-3" or "rank_3" in it. */
static struct number rank_in_path(const char *path) {
    struct number rank = {0};
    for (const char *at = path; (at = strcasestr(at, "rank")); at++) {
        const char *digits = at + strlen("rank");
        digits += *digits == '-' || *digits == '_';
        if (isdigit((unsigned char)*digits) && (at == path || !isalpha((unsigned char)at[-1])))
            rank = (struct number){(double)strtol(digits, NULL, 10), true};
    }
    return rank;
}

/* Adds the trace to the cell, or fails the cell. Only a fault of this machine is an error. */
static int read_trace(struct sweep_loader *loader, struct cell *cell, const char *path, const char *folder,
                      struct error *err) {
    struct arena *arena = loader->arena;
    struct trace trace;
    int result = trace_analyse(arena, &trace, path, loader->source->on_cpu, err);
    if (result == NOT_A_TRACE && folder) {
        LIST_PUSH(arena, &loader->sweep->warnings,
                  arena_printf(arena, "%s: passed over: it is no trace", path));
        return 0;
    }
    if (result == NOT_A_TRACE)
        result = fail_input(err, "%s: it is no trace: it has no \"traceEvents\" array", path);
    if (result && err->status != EXIT_BAD_INPUT)
        return fail_within(err, "%s", path);
    if (result) {
        cell->verdict = (struct explained_status){STATUS_FAILED, arena_copy(arena, err->message)};
        LIST_PUSH(arena, &loader->sweep->faults, cell->verdict.reason);
        return 0;
    }
    if (!trace.header.rank.known)
        trace.header.rank =
            rank_in_path(folder ? path + strlen(path_join(arena, folder, "")) : path_name(path));
    LIST_PUSH(arena, &cell->traces, trace);
    return 0;
}

static bool has_device_work(const struct cell *cell) {
    EACH (trace, &cell->traces)
        if (trace->device_events)
            return true;
    return false;
}

static const char *why_unmeasured(const struct cell *cell, bool on_cpu) {
    if (!cell->traces.count)
        return "it left no trace";
    return on_cpu ? "its traces hold no work"
                  : "its traces hold no device work; for a run on the CPU, give --cpu";
}

/* With the parts of their identity in which the cells differ. */
static void label_cells(struct arena *arena, const struct found_cells *found) {
    enum { PARTS = 4 };
    const char *first[PARTS] = {0};
    bool differs[PARTS] = {0};
    for (int labelling = 0; labelling < 2; labelling++)
        EACH (item, found) {
            struct cell *cell = &item->cell;
            const char *parts[PARTS] = {cell->unit.suite, cell->unit.platform, cell->node,
                                        cell->unit.variant};
            struct strings words = {0};
            for (size_t i = 0; i < PARTS; i++) {
                first[i] = first[i] ? first[i] : parts[i];
                differs[i] |= parts[i] && !text_equal(parts[i], first[i]);
                if (differs[i] && parts[i])
                    LIST_PUSH(arena, &words, parts[i]);
            }
            if (cell->unit.params.count || !words.count)
                LIST_PUSH(arena, &words,
                          cell->unit.params.count ? pairs_text(arena, &cell->unit.params)
                                                  : cell->unit.variant);
            if (labelling && !cell->label)
                cell->label = strings_join(arena, &words, " ");
        }
}

static int compare_labels(const void *a, const void *b) {
    return strverscmp(((const struct found_cell *)a)->cell.label, ((const struct found_cell *)b)->cell.label);
}

static int take_found_cells(struct sweep_loader *loader, struct found_cells *found, const char *prefix,
                            struct error *err) {
    label_cells(loader->arena, found);
    LIST_SORT(found, compare_labels);
    EACH (item, found) {
        struct cell cell = item->cell;
        cell.label = arena_printf(loader->arena, "%s%s", prefix, cell.label);
        if (cell.verdict.status == STATUS_OK) /* what a failed run left behind may be of any length */
            EACH (path, &item->files)
                if (read_trace(loader, &cell, *path, item->folder, err))
                    return -1;
        if (cell.verdict.status == STATUS_OK && !has_device_work(&cell))
            cell.verdict =
                (struct explained_status){STATUS_MISSING, why_unmeasured(&cell, loader->source->on_cpu)};
        if (cell.verdict.status != STATUS_OK)
            cell.traces = (struct traces){0};
        LIST_PUSH(loader->arena, &loader->sweep->cells, cell);
    }
    return 0;
}

static bool are_ranks_of_one_run(const struct cells *singles) {
    EACH (cell, singles) {
        if (!cell->traces.count || !cell->traces.items->header.rank.known)
            return false;
        for (const struct cell *other = singles->items; other < cell; other++)
            if (other->traces.items->header.rank.value == cell->traces.items->header.rank.value)
                return false;
    }
    return singles->count > 1;
}

static int take_plain_folder(struct sweep_loader *loader, const char *folder,
                             const struct sweep_listing *listing, struct error *err) {
    struct arena *arena = loader->arena;
    struct cells singles = {0};

    EACH (path, &listing->json_files) {
        struct cell cell = {.label = *path};
        if (read_trace(loader, &cell, *path, folder, err))
            return -1;
        if (cell.traces.count || cell.verdict.status != STATUS_OK)
            LIST_PUSH(arena, &singles, cell);
    }
    if (!singles.count)
        return fail_input(err, "%s: it holds no trace named *.json or *.json.gz", folder);
    if (are_ranks_of_one_run(&singles)) {
        struct cell whole = {.label = folder};
        EACH (cell, &singles)
            LIST_PUSH(arena, &whole.traces, cell->traces.items[0]);
        singles = (struct cells){0};
        LIST_PUSH(arena, &singles, whole);
    }
    EACH (cell, &singles)
        LIST_PUSH(arena, &loader->sweep->cells, *cell);
    return 0;
}

static int take_folder(struct sweep_loader *loader, const char *folder, struct error *err) {
    struct arena *arena = loader->arena;
    struct sweep_listing listing;
    struct found_cells found = {0};
    if (listing_of(arena, &listing, folder, err))
        return -1;
    bool is_results = loader->source->plan || listing.journals.count;
    if (is_results ? layout_of_results(arena, &found, loader->sweep, loader->source, &listing, err)
                   : layout_of_aorta(arena, &found, &listing, err))
        return -1;
    if (!found.count && is_results)
        return fail_input(err, "%s: its journals mention no unit", folder);
    if (!found.count)
        return take_plain_folder(loader, folder, &listing, err);
    return take_found_cells(loader, &found,
                            loader->source->paths.count > 1 ? arena_printf(arena, "%s ", folder) : "", err);
}

static int take_path(struct sweep_loader *loader, const char *path, struct error *err) {
    struct stat found;
    if (stat(path, &found))
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    if (S_ISDIR(found.st_mode))
        return take_folder(loader, path, err);
    if (loader->source->plan)
        return fail_input(err, "%s: a plan goes with a results folder, not with a file", path);
    struct cell cell = {.label = path};
    if (read_trace(loader, &cell, path, NULL, err))
        return -1;
    LIST_PUSH(loader->arena, &loader->sweep->cells, cell);
    return 0;
}

/* Plain traces are labelled by their paths, of which the folders that all share say nothing. */
static void drop_shared_folders(const struct cells *cells) {
    const char *first = cells->items[0].label;
    size_t shared = 0;
    for (const char *slash = first; (slash = strchr(slash, '/')) && slash[1];
         shared = (size_t)(++slash - first)) {
        bool everywhere = true;
        size_t length = (size_t)(slash - first) + 1;
        EACH (cell, cells)
            everywhere &=
                !cell->unit.variant && strncmp(cell->label, first, length) == 0 && cell->label[length];
        if (!everywhere)
            break;
    }
    EACH (cell, cells)
        cell->label += shared;
}

int sweep_load(struct arena *arena, struct sweep *sweep, const struct sweep_source *source,
               enum ranking ranking, struct error *err) {
    *sweep = (struct sweep){.label = strings_join(arena, &source->paths, ", ")};
    struct sweep_loader loader = {arena, sweep, source};
    if (source->plan && source->paths.count != 1)
        return fail_input(err, "%s: a plan goes with one results folder", source->plan);
    EACH (path, &source->paths)
        if (take_path(&loader, *path, err))
            return -1;
    if (sweep->cells.count)
        drop_shared_folders(&sweep->cells);
    EACH (cell, &sweep->cells) {
        cell_summarise(arena, cell, ranking);
        bool is_one_file = !cell->unit.variant && cell->traces.count == 1;
        if (cell->verdict.status == STATUS_OK && !is_one_file)
            cell->verdict.reason = cell_absent_ranks(arena, cell);
    }
    return 0;
}
