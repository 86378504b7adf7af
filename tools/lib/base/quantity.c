#include "base/quantity.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

int count_parse(int *count, const char *text, int least, int most, struct error *err) {
    char *end;
    errno = 0;
    long value = strtol(text, &end, 10);
    if (end == text || *end || errno || value < least || value > most)
        return fail_input(err, "\"%s\" is not a whole number from %d to %d", text, least, most);
    *count = (int)value;
    return 0;
}

/* Reads plain decimal digits, which strtod alone would not insist on. Returns what follows, or NULL. */
static const char *read_decimal(double *value, const char *text) {
    char *end;
    *value = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789."))
        return NULL;
    return end + strspn(end, " ");
}

int duration_parse(double *seconds, const char *text, struct error *err) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"d", 24 * HOUR}, {"h", HOUR}, {"m", MINUTE}, {"s", 1}, {"ms", 1e-3}};
    double total = 0, value;
    size_t unit = 0;
    const char *at = text;
    do {
        at = read_decimal(&value, at);
        if (at && !*at && unit == 0)
            return fail_input(err, "the duration \"%s\" needs a unit, as in %ss or %sm", text, text, text);
        size_t length = at ? strspn(at, "dhms") : 0;
        while (length && unit < COUNT_OF(units) &&
               !(strlen(units[unit].name) == length && text_starts_with(at, units[unit].name)))
            unit++;
        if (!length || unit == COUNT_OF(units))
            return fail_input(err, "\"%s\" is not a duration such as 250ms, 1.5s, 90m or 5h40m", text);
        total += value * units[unit++].seconds;
        at += length + strspn(at + length, " ");
    } while (*at);
    if (total > LONGEST_DURATION)
        return fail_input(err, "the duration \"%s\" is longer than a year", text);
    *seconds = total;
    return 0;
}

int duration_parse_positive(double *seconds, const char *text, struct error *err) {
    if (duration_parse(seconds, text, err))
        return -1;
    return *seconds >= 1e-3 ? 0 : fail_input(err, "the duration \"%s\" must be 1ms or more", text);
}

static const char *in_two_units(struct arena *arena, long small, char large_name, char small_name) {
    if (small % 60 == 0)
        return arena_printf(arena, "%ld%c", small / 60, large_name);
    return arena_printf(arena, "%ld%c%02ld%c", small / 60, large_name, small % 60, small_name);
}

const char *duration_text(struct arena *arena, double seconds) {
    if (seconds < 0.0005)
        return "0s";
    if (seconds < 0.9995)
        return arena_printf(arena, "%.0fms", seconds * 1000);
    if (seconds < MINUTE - 0.5)
        return arena_printf(arena, "%.2gs", seconds);
    if (seconds < HOUR - 0.5)
        return in_two_units(arena, lround(seconds), 'm', 's');
    return in_two_units(arena, lround(seconds / MINUTE), 'h', 'm');
}

int percent_parse(double *fraction, const char *text, struct error *err) {
    double value;
    const char *rest = read_decimal(&value, text);
    if (!rest || strcmp(rest, "%") != 0 || value <= 0 || value > 1e6)
        return fail_input(err, "\"%s\" is not a percentage above zero, such as 3%%", text);
    *fraction = value / 100;
    return 0;
}

int percent_parse_number(struct number *fraction, const char *text, struct error *err) {
    double value = 0;
    const int result = percent_parse(&value, text, err);
    *fraction = (struct number){value, result == 0};
    return result;
}
