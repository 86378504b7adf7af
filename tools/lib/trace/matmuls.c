#include "trace/matmuls.h"

#include <math.h>
#include <stdio.h>

#include "base/map.h"

enum { LONGEST_KEY = 48 };

double matmul_range(const struct matmul *matmul) {
    return round((matmul->calls.us[Q_MAX] - matmul->calls.us[Q_MIN]) * 1000) / 1000;
}

static int compare_totals(const void *a, const void *b) {
    const struct matmul *x = a, *y = b;
    return x->total_us != y->total_us ? COMPARE(y->total_us, x->total_us) : text_compare(x->label, y->label);
}

static int compare_ranges(const void *a, const void *b) {
    int order = COMPARE(matmul_range(b), matmul_range(a));
    return order ? order : compare_totals(a, b);
}

void matmuls_rank(struct matmuls *matmuls, enum ranking ranking) {
    LIST_SORT(matmuls, ranking == BY_RANGE ? compare_ranges : compare_totals);
}

static int compare_pieces(const void *a, const void *b) {
    const struct piece *x = a, *y = b;
    return x->call != y->call ? COMPARE(x->call, y->call) : COMPARE(x->when.start, y->when.start);
}

struct sorter piece_sorter(void) {
    return SORTER_OF(struct piece, compare_pieces);
}

/* Times are in nanoseconds until the group is finished. */
struct matmul_group {
    struct matmul matmul;
    double total, slowest;
    int64_t first_start;
    struct intervals slowest_kernels;
    size_t alone_seen, beside_seen;
};

struct sample {
    struct matmul_group *group;
    double nanoseconds;
    uint64_t beside;
};

static int compare_samples(const void *a, const void *b) {
    const struct sample *x = a, *y = b;
    return x->group != y->group ? COMPARE((uintptr_t)x->group, (uintptr_t)y->group)
                                : COMPARE(x->nanoseconds, y->nanoseconds);
}

struct grouper {
    struct arena arena;
    const struct collectives *collectives;
    struct map by_key;
    struct {
        LIST_OF(struct matmul_group *);
    } groups;
    struct sorter samples;
    struct intervals kernels; /* of the call being gathered */
    struct piece longest;
    uint64_t call;
    bool lost_a_kernel;
};

static struct matmul_group *group_of(struct grouper *grouper, const struct piece *piece) {
    char key[LONGEST_KEY];
    bool by_name = piece->call >= FIRST_CALL_BY_NAME;
    /* Where the operator and its inputs say what is computed, a library may change the kernel. */
    bool operator_suffices = !by_name && (piece->shape->sized || piece->shape->inputs);
    const char *kernel = operator_suffices ? NULL : piece->kernel;
    snprintf(key, sizeof key, "%p %p", (const void *)piece->shape, (const void *)kernel);
    struct matmul_group *group = map_get(&grouper->by_key, key);
    if (!group) {
        group = ARENA_NEW(&grouper->arena, struct matmul_group);
        *group = (struct matmul_group){.matmul = {.label = shape_label(&grouper->arena, piece->shape, kernel),
                                                  .shape = *piece->shape,
                                                  .by_name = by_name},
                                       .slowest = -1,
                                       .first_start = INT64_MAX};
        map_add(&grouper->by_key, arena_copy(&grouper->arena, key), group);
        LIST_PUSH(&grouper->arena, &grouper->groups, group);
    }
    return group;
}

static void count_call(struct grouper *grouper) {
    struct matmul_group *group = group_of(grouper, &grouper->longest);
    struct sample sample = {.group = group};
    EACH (kernel, &grouper->kernels) {
        sample.nanoseconds += (double)(kernel->end - kernel->start);
        sample.beside |= collectives_overlap_any(grouper->collectives, kernel);
    }
    sorter_add(&grouper->samples, &sample);
    group->total += sample.nanoseconds;
    group->matmul.calls.count++;
    (sample.beside ? &group->matmul.beside : &group->matmul.alone)->count++;
    if (grouper->longest.when.start < group->first_start) {
        group->first_start = grouper->longest.when.start;
        group->matmul.kernel = grouper->longest.kernel;
    }
    if (sample.nanoseconds > group->slowest) {
        struct intervals spare = group->slowest_kernels;
        group->slowest = sample.nanoseconds;
        group->slowest_kernels = grouper->kernels;
        grouper->kernels = spare;
    }
}

static void end_call(struct grouper *grouper) {
    if (grouper->kernels.count && !grouper->lost_a_kernel)
        count_call(grouper);
    grouper->kernels.count = 0;
    grouper->lost_a_kernel = false;
}

static void take_piece(struct grouper *grouper, const struct piece *piece) {
    if (piece->call != grouper->call)
        end_call(grouper);
    grouper->call = piece->call;
    if (!piece->shape) {
        grouper->lost_a_kernel = true;
        return;
    }
    const struct interval *longest = &grouper->longest.when;
    if (!grouper->kernels.count || piece->when.end - piece->when.start > longest->end - longest->start)
        grouper->longest = *piece;
    LIST_PUSH(&grouper->arena, &grouper->kernels, piece->when);
}

/* Gives the `index`th smallest sample its share in each quantile, as quantile_of_sorted would. */
static void weigh(struct distribution *distribution, size_t index, double nanoseconds) {
    static const double fractions[QUANTILE_COUNT] = {0, 0.25, 0.5, 0.75, 0.95, 1};
    for (size_t i = 0; i < QUANTILE_COUNT; i++) {
        double distance = fabs(fractions[i] * (double)(distribution->count - 1) - (double)index);
        if (distance < 1)
            distribution->us[i] += (1 - distance) * nanoseconds / 1000;
    }
}

static struct matmul finish_group(struct arena *arena, const struct grouper *grouper,
                                  const struct matmul_group *group, int64_t origin) {
    struct matmul matmul = group->matmul;
    matmul.label = arena_copy(arena, matmul.label);
    matmul.kernel = arena_copy(arena, matmul.kernel);
    matmul.shape.operator_name = arena_copy(arena, matmul.shape.operator_name);
    matmul.shape.inputs = arena_copy(arena, matmul.shape.inputs);
    matmul.total_us = group->total / 1000;
    matmul.slowest_at_us = (double)(group->slowest_kernels.items[0].start - origin) / 1000;
    matmul.slowest_overlap = collectives_overlap(grouper->collectives, &group->slowest_kernels);
    matmul.slowest_overlap.longest = arena_copy(arena, matmul.slowest_overlap.longest);
    return matmul;
}

int matmuls_of(struct arena *arena, struct matmuls *matmuls, struct sorter *pieces,
               const struct collectives *collectives, int64_t origin, struct error *err) {
    struct grouper grouper = {.collectives = collectives,
                              .samples = SORTER_OF(struct sample, compare_samples)};
    grouper.by_key.arena = &grouper.arena;
    for (const struct piece *piece; (piece = sorter_take(pieces));)
        take_piece(&grouper, piece);
    end_call(&grouper);
    for (const struct sample *sample; (sample = sorter_take(&grouper.samples));) {
        struct matmul_group *group = sample->group;
        weigh(&group->matmul.calls, group->alone_seen + group->beside_seen, sample->nanoseconds);
        if (sample->beside)
            weigh(&group->matmul.beside, group->beside_seen++, sample->nanoseconds);
        else
            weigh(&group->matmul.alone, group->alone_seen++, sample->nanoseconds);
    }
    EACH (group, &grouper.groups)
        LIST_PUSH(arena, matmuls, finish_group(arena, &grouper, *group, origin));
    arena_free(&grouper.arena);
    return sorter_close(&grouper.samples, err);
}
