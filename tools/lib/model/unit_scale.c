#include "model/unit_scale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "model/measure_unit.h"

/* Case matters in a prefix, as "m" and "M" are a billion apart. "K" is a thousand, as in "Ktok/s". */
static const struct prefix {
    const char *name;
    double size;
} prefixes[] = {
    {"", 1},        {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},
    {"T", 1e12},    {"P", 1e15},    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30},
    {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"m", 1e-3},    {"u", 1e-6},    {"µ", 1e-6},
};

/* What may follow a prefix. A name with a capital must match exactly, and the others match in any case. */
static const struct quantity {
    const char *kind;
    double size;
    bool is_divisible; /* otherwise "m" is no thousandth, but maybe a million that was typed in lower case */
    const char *names[4];
} quantities[] = {
    {"B", 1, false, {"B", "byte", "bytes"}},
    {"B", 0.125, false, {"bit", "bits"}},
    {"B/s", 1, false, {"Bps"}},
    {"B/s", 0.125, false, {"bps"}},
    {"flop", 1, false, {"flop"}},
    {"flop/s", 1, false, {"flops"}},
    {"op", 1, false, {"op", "ops"}},
    {"token", 1, false, {"tok", "toks", "token", "tokens"}},
    {"item", 1, false, {"item", "items"}},
    {"element", 1, false, {"elem", "elems", "element", "elements"}},
    {"sample", 1, false, {"sample", "samples"}},
    {"request", 1, false, {"req", "reqs", "request", "requests"}},
    {"iteration", 1, false, {"it", "iter", "iteration", "iterations"}},
    {"cycle", 1, false, {"cycle", "cycles"}},
    {"Hz", 1, false, {"hz"}},
    {"J", 1, true, {"J"}},
    {"W", 1, true, {"W"}},
};

static bool is_named(const struct quantity *quantity, const char *word) {
    for (size_t i = 0; i < COUNT_OF(quantity->names) && quantity->names[i]; i++) {
        const char *name = quantity->names[i];
        bool has_capital = *name >= 'A' && *name <= 'Z';
        if (has_capital ? strcmp(word, name) == 0 : strcasecmp(word, name) == 0)
            return true;
    }
    return false;
}

static struct unit_scale scale_of_word(const char *word) {
    if (unit_seconds(word) > 0)
        return (struct unit_scale){"s", unit_seconds(word)};
    for (const struct prefix *prefix = prefixes; prefix < prefixes + COUNT_OF(prefixes); prefix++) {
        if (!text_starts_with(word, prefix->name))
            continue;
        const char *rest = word + strlen(prefix->name);
        rest += strspn(rest, " ");
        for (const struct quantity *each = quantities; each < quantities + COUNT_OF(quantities); each++)
            if (is_named(each, rest) && (prefix->size >= 1 || each->is_divisible))
                return (struct unit_scale){each->kind, prefix->size * each->size};
    }
    return (struct unit_scale){word, 1};
}

/* The words between each "/" or " per ", without the spaces round them. */
static struct strings words_of(struct arena *arena, const char *unit) {
    struct strings words = {0};
    while (unit) {
        const char *slash = strchr(unit, '/'), *per = strcasestr(unit, " per ");
        const bool ends_at_per = per && (!slash || per < slash);
        const char *end = ends_at_per ? per : slash;
        const char *start = unit + strspn(unit, " ");
        size_t length = !end ? strlen(start) : end > start ? (size_t)(end - start) : 0;
        while (length && start[length - 1] == ' ')
            length--;
        LIST_PUSH(arena, &words, arena_copy_bytes(arena, start, length));
        unit = end ? end + strlen(ends_at_per ? " per " : "/") : NULL;
    }
    return words;
}

struct unit_scale unit_scale_of(struct arena *arena, const char *unit) {
    const struct strings words = words_of(arena, unit ? unit : "");
    struct unit_scale first = scale_of_word(words.items[0]);
    const bool is_per_time = words.count > 1 && unit_seconds(words.items[1]) > 0;
    /* The last letter of "TOPS" means per second, and that of "TFLOPS/s" is only a plural. */
    if (text_equal(first.kind, "op") && !is_per_time && unit_is_time_or_rate(words.items[0]))
        first.kind = "op/s";
    if (text_equal(first.kind, "flop/s") && is_per_time)
        first.kind = "flop";
    struct text kind = {.arena = arena};
    double size = first.size;
    text_add(&kind, first.kind);
    for (size_t i = 1; i < words.count; i++) {
        const struct unit_scale divisor = scale_of_word(words.items[i]);
        text_add(&kind, "/");
        text_add(&kind, divisor.kind);
        size /= divisor.size;
    }
    return (struct unit_scale){text_string(&kind), size};
}

double unit_factor(const char *from, const char *to) {
    if (text_equal(from, to))
        return 1;
    struct arena scratch = {0};
    const struct unit_scale old = unit_scale_of(&scratch, from), new = unit_scale_of(&scratch, to);
    const double factor = text_equal(old.kind, new.kind) ? old.size / new.size : 0;
    arena_free(&scratch);
    return isnormal(factor) ? factor : 0;
}

double unit_convert(double value, const char *from, const char *to) {
    const bool are_times = unit_seconds(from) > 0 && unit_seconds(to) > 0;
    const double factor = are_times ? unit_seconds(from) / unit_seconds(to) : unit_factor(from, to);
    if (factor == 0 || factor == 1)
        return value;
    char text[40];
    snprintf(text, sizeof text, "%.15g", value * factor);
    return strtod(text, NULL);
}
