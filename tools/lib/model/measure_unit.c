#include "model/measure_unit.h"

#include <stdio.h>
#include <stdlib.h>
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

double unit_convert(double value, const char *from, const char *to) {
    double old = unit_seconds(from), new = unit_seconds(to);
    if (old <= 0 || new <= 0 || old == new)
        return value;
    char text[40];
    snprintf(text, sizeof text, "%.15g", value * (old / new));
    return strtod(text, NULL);
}

enum direction unit_direction(const char *unit) {
    static const char *const rates[] = {"flops", "tops", "gops", "iops", "bps",
                                        "fps",   "qps",  "rps",  "hz",   "b/s"};
    if (unit_seconds(unit) > 0)
        return BETTER_LOWER;
    for (const char *slash = strchr(unit, '/'); slash; slash = strchr(slash + 1, '/'))
        if (unit_seconds(slash + 1) > 0)
            return BETTER_HIGHER;
    const char *per = strcasestr(unit, " per ");
    if (per && unit_seconds(per + strlen(" per ")) > 0)
        return BETTER_HIGHER;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (text_ends_with(unit, rates[i]))
            return BETTER_HIGHER;
    return BETTER_UNKNOWN;
}

const char *unit_metric(const char *unit) {
    static const char *const metrics[] = {"value", "time", "throughput"};
    return metrics[unit_direction(unit)];
}
