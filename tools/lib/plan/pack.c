/* Longest-first gives a start. Then the heaviest bin is pooled with another and the two are split again as
 * evenly as a bounded search can, until no pair improves. If that is still short of the lower bound, random
 * moves shake it out of the local optimum, and the best packing seen is kept. */
#include "plan/pack.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

#include "base/hash.h"

enum {
    STEPS_IN_ALL = 30000000,
    STEPS_FOR_A_PAIR = 4000,
    MOST_POOLED = 48, /* the rest of two large bins stay where they are */
    MOST_SHAKES = 3000,
    CLOSE_ENOUGH = 2000, /* one part in this many above the lower bound */
};

struct item {
    int64_t weight;
    size_t index; /* in the caller's order */
};

/* Items are sorted heaviest first, and `bin` runs beside them. */
struct search {
    const struct item *items;
    size_t count, bins;
    size_t *bin;
    int64_t *load;
    int64_t steps;
    uint64_t random;
};

static int compare_items(const void *left, const void *right) {
    const struct item *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

static struct item *sorted_items(struct arena *arena, const int64_t *weights, size_t count) {
    struct item *items = ARENA_ARRAY(arena, struct item, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct item){weights[i], i};
    sort_items(items, count, sizeof *items, compare_items);
    return items;
}

static struct search search_for(struct arena *arena, const struct item *items, size_t count, size_t bins) {
    return (struct search){
        items, count, bins, ARENA_ARRAY(arena, size_t, count), ARENA_ARRAY(arena, int64_t, bins), 0, 0};
}

static size_t heaviest_bin(const struct search *search) {
    size_t found = 0;
    for (size_t bin = 1; bin < search->bins; bin++)
        found = search->load[bin] > search->load[found] ? bin : found;
    return found;
}

static int64_t heaviest_load(const struct search *search) {
    return search->load[heaviest_bin(search)];
}

static void move_item(struct search *search, size_t item, size_t bin) {
    search->load[search->bin[item]] -= search->items[item].weight;
    search->load[bin] += search->items[item].weight;
    search->bin[item] = bin;
}

static void copy_search(struct search *to, const struct search *from) {
    memcpy(to->bin, from->bin, from->count * sizeof *from->bin);
    memcpy(to->load, from->load, from->bins * sizeof *from->load);
}

static void place_longest_first(struct search *search) {
    for (size_t i = 0; i < search->count; i++) {
        size_t lightest = 0;
        for (size_t bin = 1; bin < search->bins; bin++)
            lightest = search->load[bin] < search->load[lightest] ? bin : lightest;
        search->bin[i] = lightest;
        search->load[lightest] += search->items[i].weight;
    }
}

/* No packing beats the mean load. And of the heaviest k * bins + 1 items, some bin holds k + 1. */
static int64_t lower_bound(struct arena *arena, const struct search *search) {
    int64_t *before = ARENA_ARRAY(arena, int64_t, search->count + 1);
    for (size_t i = 0; i < search->count; i++)
        before[i + 1] = before[i] + search->items[i].weight;
    assert(search->bins > 0);
    int64_t bound = (before[search->count] + (int64_t)search->bins - 1) / (int64_t)search->bins;
    for (size_t k = 0; k * search->bins < search->count; k++) {
        int64_t together = before[k * search->bins + 1] - before[k * search->bins - k];
        bound = together > bound ? together : bound;
    }
    return bound;
}

/* The movable items of two bins, while their best split is sought. */
struct split {
    size_t count, item[MOST_POOLED];
    int64_t weight[MOST_POOLED], from_here[MOST_POOLED + 1];
    int64_t total, best, steps;
    uint64_t best_choice;
};

/* `load` is the first bin's so far, and `choice` has a bit for each item that it took. */
static void explore(struct split *split, size_t next, int64_t load, uint64_t choice) {
    int64_t heavier = load > split->total - load ? load : split->total - load;
    if (heavier < split->best) {
        split->best = heavier;
        split->best_choice = choice;
    }
    for (size_t i = next; i < split->count && split->total - load - split->from_here[i] < split->best; i++) {
        if (++split->steps > STEPS_FOR_A_PAIR || 2 * split->best - split->total <= 1)
            return;
        bool tried = i > next && split->weight[i] == split->weight[i - 1];
        if (!tried && load + split->weight[i] < split->best)
            explore(split, i + 1, load + split->weight[i], choice | UINT64_C(1) << i);
    }
}

static uint64_t next_random(struct search *search) {
    return hash_mix(search->random++);
}

/* Returns whether the heavier of the two bins, `a`, became lighter. */
static bool split_again(struct search *search, size_t a, size_t b) {
    struct split split = {.total = search->load[a] + search->load[b], .best = search->load[a]};
    size_t unseen = 0;
    for (size_t i = 0; i < search->count; i++)
        unseen += search->bin[i] == a || search->bin[i] == b;
    int64_t staying = search->load[a];
    for (size_t i = 0; i < search->count; i++) {
        if ((search->bin[i] != a && search->bin[i] != b) ||
            next_random(search) % unseen-- >= MOST_POOLED - split.count)
            continue;
        split.item[split.count] = i;
        split.weight[split.count++] = search->items[i].weight;
        staying -= search->bin[i] == a ? search->items[i].weight : 0;
    }
    for (size_t i = split.count; i-- > 0;)
        split.from_here[i] = split.from_here[i + 1] + split.weight[i];
    explore(&split, 0, staying, 0);
    search->steps += split.steps + (int64_t)search->count;
    if (split.best == search->load[a])
        return false;
    for (size_t i = 0; i < split.count; i++)
        move_item(search, split.item[i], split.best_choice >> i & 1 ? a : b);
    return true;
}

/* Evens out pairs that include the heaviest bin, until it is within `goal` or none helps. */
static void descend(struct search *search, int64_t goal) {
    for (bool improved = true; improved && heaviest_load(search) > goal;) {
        size_t heaviest = heaviest_bin(search), first = next_random(search) % search->bins;
        improved = false;
        for (size_t i = 0; i < search->bins && !improved && search->steps < STEPS_IN_ALL; i++) {
            size_t other = (first + i) % search->bins;
            improved =
                search->load[other] < search->load[heaviest] - 1 && split_again(search, heaviest, other);
        }
    }
}

/* Swaps keep every bin filled. */
static void shake(struct search *search) {
    for (uint64_t swaps = 1 + next_random(search) % 3; swaps > 0; swaps--) {
        size_t a = next_random(search) % search->count, b = next_random(search) % search->count;
        size_t bin_of_a = search->bin[a];
        move_item(search, a, search->bin[b]);
        move_item(search, b, bin_of_a);
    }
    search->steps += (int64_t)(search->count + search->bins);
}

/* Improves the packing that `search` holds. Within `capacity` or not is what matters most, so the search does
 * not settle for close enough on the wrong side of it. */
static void improve(struct arena *arena, struct search *search, int64_t capacity) {
    int64_t bound = lower_bound(arena, search), goal = bound + bound / CLOSE_ENOUGH;
    goal = bound <= capacity && capacity < goal ? capacity : goal;
    descend(search, goal);
    struct search best = search_for(arena, search->items, search->count, search->bins);
    copy_search(&best, search);
    for (int i = 0; i < MOST_SHAKES && search->steps < STEPS_IN_ALL && heaviest_load(&best) > goal; i++) {
        shake(search);
        descend(search, goal);
        if (heaviest_load(search) <= heaviest_load(&best))
            copy_search(&best, search);
        else
            copy_search(search, &best);
    }
}

static struct search balance(struct arena *arena, const struct item *items, size_t count, size_t bins,
                             int64_t capacity) {
    struct search search = search_for(arena, items, count, bins < count ? bins : count);
    place_longest_first(&search);
    if (lower_bound(arena, &search) <= capacity)
        improve(arena, &search, capacity);
    return search;
}

/* Always fits, so it bounds the number of bins from above. */
static struct search place_first_fit(struct arena *arena, const struct item *items, size_t count,
                                     int64_t capacity) {
    struct search search = search_for(arena, items, count, count);
    search.bins = 0;
    size_t first_open = 0;
    for (size_t i = 0; i < count; i++) {
        while (first_open < search.bins && search.load[first_open] + items[count - 1].weight > capacity)
            first_open++;
        size_t bin = first_open;
        while (bin < search.bins && search.load[bin] + items[i].weight > capacity)
            bin++;
        search.bins += bin == search.bins;
        search.bin[i] = bin;
        search.load[bin] += items[i].weight;
    }
    return search;
}

static struct search fit(struct arena *arena, const struct item *items, size_t count, size_t bins,
                         int64_t capacity) {
    struct search best = balance(arena, items, count, bins, capacity);
    if (heaviest_load(&best) <= capacity)
        return best;
    best = place_first_fit(arena, items, count, capacity);
    improve(arena, &best, capacity);
    for (size_t too_few = bins; too_few + 1 < best.bins;) {
        size_t middle = too_few + (best.bins - too_few) / 2;
        struct search trial = balance(arena, items, count, middle, capacity);
        if (heaviest_load(&trial) <= capacity)
            best = trial;
        else
            too_few = middle;
    }
    return best;
}

struct packing pack_within(struct arena *arena, const int64_t *weights, size_t count, size_t bins,
                           int64_t capacity) {
    struct arena scratch = {0};
    struct packing packing = {.bin_of = ARENA_ARRAY(arena, size_t, count)};
    const struct item *items = sorted_items(&scratch, weights, count);
    size_t oversize = 0;
    for (; oversize < count && items[oversize].weight > capacity; oversize++)
        packing.bin_of[items[oversize].index] = oversize;
    if (oversize < count) {
        struct search search = fit(&scratch, items + oversize, count - oversize,
                                   bins > oversize ? bins - oversize : 1, capacity);
        for (size_t i = 0; i < search.count; i++)
            packing.bin_of[search.items[i].index] = oversize + search.bin[i];
        packing.heaviest = heaviest_load(&search);
    }
    packing.heaviest = oversize ? items[0].weight : packing.heaviest;
    size_t *number = ARENA_ARRAY(&scratch, size_t, count);
    for (size_t i = 0; i < count; i++) {
        if (!number[packing.bin_of[i]])
            number[packing.bin_of[i]] = ++packing.bin_count;
        packing.bin_of[i] = number[packing.bin_of[i]] - 1;
    }
    arena_free(&scratch);
    return packing;
}

struct packing pack_balanced(struct arena *arena, const int64_t *weights, size_t count, size_t bins) {
    return pack_within(arena, weights, count, bins, INT64_MAX);
}
