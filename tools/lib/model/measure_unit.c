#include "model/measure_unit.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

const char *const direction_names[] = {"", "lower", "higher", NULL};

static const struct {
    double seconds;
    const char *names[7];
} times[] = {
    {1e-3, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}},
    {1, {"s", "sec", "secs", "second", "seconds"}},
    {1e-6, {"us", "µs", "μs", "usec", "usecs", "microsecond", "microseconds"}},
    {1e-9, {"ns", "nsec", "nsecs", "nanosecond", "nanoseconds"}},
    {1e-12, {"ps"}},
    {60, {"min", "minute", "minutes"}},
    {3600, {"h", "hour", "hours"}},
};

double unit_seconds(const char *unit) {
    unit += strspn(unit, " ");
    size_t length = strcspn(unit, "/");
    while (length && unit[length - 1] == ' ')
        length--;
    /* A lone capital is more likely a size, such as heads or a sequence's length. */
    int (*compare)(const char *, const char *, size_t) = length == 1 ? strncmp : strncasecmp;
    for (size_t i = 0; i < COUNT_OF(times); i++)
        for (size_t j = 0; j < COUNT_OF(times[i].names) && times[i].names[j]; j++)
            if (strlen(times[i].names[j]) == length && compare(unit, times[i].names[j], length) == 0)
                return times[i].seconds;
    return 0;
}

static bool is_rate(const char *unit) {
    static const char *const rates[] = {"flops", "tops", "gops", "iops", "bps",
                                        "fps",   "qps",  "rps",  "hz",   "b/s"};
    for (const char *slash = strchr(unit, '/'); slash; slash = strchr(slash + 1, '/'))
        if (unit_seconds(slash + 1) > 0)
            return true;
    const char *per = strcasestr(unit, " per ");
    if (per && unit_seconds(per + strlen(" per ")) > 0)
        return true;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (text_ends_with(unit, rates[i]))
            return true;
    return false;
}

bool unit_is_time_or_rate(const char *unit) {
    return unit_seconds(unit) > 0 || is_rate(unit);
}

const char *unit_metric(const char *unit) {
    if (unit_seconds(unit) > 0)
        return "time";
    return is_rate(unit) ? "throughput" : "value";
}

static enum measure_kind kind_of_name(const char *metric) {
    if (text_ends_with(metric, "time"))
        return MEASURE_TIME;
    /* A lone letter is more likely a size, such as a batch or a width, than bytes or watts. */
    return strlen(metric) > 1 ? measure_kind_of(metric) : MEASURE_UNKNOWN;
}

/* A factor is a speed-up, unless its name says otherwise. One of a cost, such as "memory", may go either way.
 */
static enum measure_kind kind_of_factor(const char *metric) {
    bool is_unnamed = text_equal(metric, "time");
    enum measure_kind named = is_unnamed ? MEASURE_UNKNOWN : kind_of_name(metric);
    if (named == MEASURE_WASTE)
        return MEASURE_WASTE;
    bool is_of_a_cost = named == MEASURE_TIME || named == MEASURE_EFFORT || named == MEASURE_AMOUNT;
    return is_of_a_cost ? MEASURE_UNKNOWN : MEASURE_GAIN;
}

static enum measure_kind kind_of_share(const char *metric) {
    enum measure_kind named = kind_of_name(metric);
    return named == MEASURE_WASTE || named == MEASURE_GAIN ? named : MEASURE_UNKNOWN;
}

enum measure_kind metric_kind(const char *metric, const char *unit) {
    if (unit_seconds(unit) > 0)
        return MEASURE_TIME;
    if (is_rate(unit))
        return MEASURE_RATE;
    if (!*unit)
        return kind_of_name(metric);
    if (strcasecmp(unit, "x") == 0 || text_equal(unit, "×"))
        return kind_of_factor(metric);
    if (text_equal(unit, "%") || text_equal(unit, "percent") || text_equal(unit, "ratio"))
        return kind_of_share(metric);
    if (text_equal(unit, "count")) /* the name says of what; "time" is what a value is called that has none */
        return kind_of_name(metric) == MEASURE_TIME ? MEASURE_UNKNOWN : kind_of_name(metric);
    return measure_kind_of(unit);
}

enum direction metric_direction(const char *metric, const char *unit) {
    enum measure_kind kind = metric_kind(metric, unit);
    if (kind == MEASURE_UNKNOWN)
        return BETTER_UNKNOWN;
    return kind == MEASURE_RATE || kind == MEASURE_GAIN ? BETTER_HIGHER : BETTER_LOWER;
}

enum direction unit_direction(const char *unit) {
    return metric_direction("", unit);
}
