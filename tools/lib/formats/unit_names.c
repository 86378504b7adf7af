#include "formats/unit_names.h"

#include <string.h>
#include <strings.h>

#include "model/measure_unit.h"

#define WORD_ENDS "_-. "

static bool is_among(const char *word, const char *const *list, int (*compare)(const char *, const char *)) {
    while (*list && compare(word, *list) != 0)
        list++;
    return *list != NULL;
}

bool word_is_time_or_rate(const char *word) {
    static const char *const times[] = {"ns",   "us",   "µs",   "μs",   "ms",      "s", "sec",
                                        "secs", "msec", "usec", "nsec", "seconds", NULL};
    static const char *const rates[] = {"flops", "ops", "bps", NULL}, *const plain_rates[] = {"fps", "qps",
                                                                                              NULL};
    if (strchr(word, '/'))
        return *word != '/' && !strchr(word, ' ') && unit_is_time_or_rate(word);
    return is_among(word, times, strcmp) || is_among(word, plain_rates, strcasecmp) ||
           (*word && strchr("kKmMgGtTpP", *word) && is_among(word + 1, rates, strcasecmp) &&
            unit_is_time_or_rate(word));
}

/* The start of the word that ends at `end`. */
static const char *word_before(const char *name, const char *end) {
    while (end > name && !strchr(WORD_ENDS, end[-1]))
        end--;
    return end;
}

const char *unit_in_name(struct arena *arena, const char *name) {
    const char *end = name + strlen(name);
    if (text_ends_with(name, ")") || text_ends_with(name, "]")) {
        const char *open = strrchr(name, end[-1] == ')' ? '(' : '[');
        const char *inside = open ? arena_copy_bytes(arena, open + 1, (size_t)(end - open - 2)) : "";
        return word_is_time_or_rate(inside) ? inside : NULL;
    }
    const char *last = word_before(name, end);
    const char *before = last > name ? word_before(name, last - 1) : last;
    if (before > name && text_starts_with(before, "per") && last - before == sizeof "per" &&
        unit_seconds(last) == 1) {
        const char *counted = word_before(name, before - 1);
        return arena_printf(arena, "%.*s/s", (int)(before - 1 - counted), counted);
    }
    /* "time_s" is in seconds, but "gb_s" is not. */
    bool is_in_doubt = unit_seconds(last) == 1 && !strchr(last, '/') && strlen(last) < strlen("seconds") &&
                       measure_kind_of(name) != MEASURE_TIME;
    return word_is_time_or_rate(last) && !is_in_doubt ? last : NULL;
}

const char *metric_for_unit(const char *unit) {
    const char *metric = unit_metric(unit);
    return text_equal(metric, "throughput") && strstr(unit, "B/") ? "bandwidth" : metric;
}
