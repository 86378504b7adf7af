#include "trace/collectives.h"

#include "trace/device_timeline.h"

void collectives_add(struct arena *arena, struct collectives *all, struct interval when, const char *name) {
    if (when.end == when.start)
        return;
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 64;
        all->items = arena_resize(arena, all->items, all->capacity * sizeof *all->items);
    }
    all->items[all->count++] = (struct collective){when, name, when.end};
}

static int compare_collectives(const void *a, const void *b) {
    const struct interval *x = &((const struct collective *)a)->when,
                          *y = &((const struct collective *)b)->when;
    return x->device != y->device ? COMPARE(x->device, y->device) : COMPARE(x->start, y->start);
}

void collectives_index(struct collectives *all) {
    LIST_SORT(all, compare_collectives);
    for (size_t i = 1; i < all->count; i++) {
        struct collective *before = &all->items[i - 1], *item = &all->items[i];
        if (before->when.device == item->when.device && before->reach > item->reach)
            item->reach = before->reach;
    }
}

/* The first that ends after the kernel starts. */
static size_t first_candidate(const struct collectives *all, const struct interval *kernel) {
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct collective *item = &all->items[middle];
        if (item->when.device != kernel->device ? item->when.device < kernel->device
                                                : item->reach <= kernel->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool starts_in_time(const struct collectives *all, size_t index, const struct interval *kernel) {
    return index < all->count && all->items[index].when.device == kernel->device &&
           all->items[index].when.start < kernel->end;
}

bool collectives_overlap_any(const struct collectives *all, const struct interval *kernel) {
    return kernel->end > kernel->start && starts_in_time(all, first_candidate(all, kernel), kernel);
}

struct overlap collectives_overlap(const struct collectives *all, const struct intervals *kernels) {
    struct overlap overlap = {0};
    if (!kernels->count)
        return overlap;
    struct arena scratch = {0};
    struct cover *covers = ARENA_ARRAY(&scratch, struct cover, kernels->count);
    struct interval whole = kernels->items[0];
    for (size_t k = 0; k < kernels->count; k++) {
        covers[k].end = INT64_MIN;
        whole.start = kernels->items[k].start < whole.start ? kernels->items[k].start : whole.start;
        whole.end = kernels->items[k].end > whole.end ? kernels->items[k].end : whole.end;
    }
    double most = 0, covered = 0;
    for (size_t i = first_candidate(all, &whole); starts_in_time(all, i, &whole); i++) {
        const struct interval *when = &all->items[i].when;
        double shared = 0;
        for (size_t k = 0; k < kernels->count; k++) {
            const struct interval *kernel = &kernels->items[k];
            int64_t start = when->start > kernel->start ? when->start : kernel->start;
            int64_t end = when->end < kernel->end ? when->end : kernel->end;
            shared += end > start ? (double)(end - start) : 0;
            cover_add(&covers[k], start, end);
        }
        overlap.count += shared > 0;
        overlap.longest = shared > most ? all->items[i].name : overlap.longest;
        most = shared > most ? shared : most;
    }
    for (size_t k = 0; k < kernels->count; k++)
        covered += (double)covers[k].length;
    overlap.us = covered / 1000;
    arena_free(&scratch);
    return overlap;
}
