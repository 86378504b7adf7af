#include "model/impossible_value.h"

#include <fnmatch.h>

/* A spread of times, or a part of one, can truly be zero. The last four are parts of a trace's timeline. */
static bool may_be_zero(const char *metric) {
    static const char *const patterns[] = {"range",    "*_range",   "*spread*",   "*stddev*",
                                           "*stdev*",  "std",       "*_std",      "*iqr*",
                                           "*jitter*", "*idle*",    "*wait*",     "*overhead*",
                                           "compute",  "exposed_*", "total_comm", "total_memcpy"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], metric, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool is_impossible(const struct row *row) {
    if (row->status != STATUS_OK || !row->value.known || row->value.value > 0)
        return false;
    enum measure_kind kind = metric_kind(row->metric, row->unit);
    /* "time" is also the name of a value that has none, and that is no time if more of it is better. */
    bool is_time = kind == MEASURE_TIME && (*row->unit || row->better != BETTER_HIGHER);
    if (row->value.value < 0)
        return is_time || kind == MEASURE_RATE;
    return is_time && !may_be_zero(row->metric);
}

bool row_fail_if_impossible(struct arena *arena, struct row *row) {
    if (!is_impossible(row))
        return false;
    row->status = STATUS_FAILED;
    row->reason = arena_printf(arena, "its %s is %g%s%s, which is no measurement", row->metric,
                               row->value.value, *row->unit ? " " : "", row->unit);
    row->value = row->q1 = row->q3 = (struct number){0};
    row->sample_count = 0;
    row->unit = NULL;
    row->better = BETTER_UNKNOWN;
    return true;
}
