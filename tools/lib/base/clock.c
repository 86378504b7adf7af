#include "base/clock.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clock_sleep(double seconds) {
    struct timespec pause = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    nanosleep(&pause, NULL);
}

int clock_milliseconds_until(double seconds) {
    return (int)ceil(1000 * fmin(fmax(seconds - clock_seconds(), 0), 3600));
}

int64_t date_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool take_one_of(const char **at, const char *characters) {
    if (!**at || !strchr(characters, **at))
        return false;
    ++*at;
    return true;
}

static bool take_digits(const char **at, int digits, int most, int *value) {
    for (*value = 0; digits > 0; digits--) {
        if (!isdigit((unsigned char)**at))
            return false;
        *value = *value * 10 + *(*at)++ - '0';
    }
    return *value <= most;
}

/* Early versions of Google Benchmark wrote "2015/03/17-18:40:25". */
static bool take_day(const char **at, int64_t *date) {
    int year, month, day;
    if (!(take_digits(at, 4, 9998, &year) && take_one_of(at, "-/") && take_digits(at, 2, 12, &month) &&
          take_one_of(at, "-/") && take_digits(at, 2, 31, &day)))
        return false;
    struct tm parts = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *date = (int64_t)timegm(&parts) * 1000;
    return parts.tm_mon == month - 1; /* timegm turns 30 February into March */
}

/* Without a zone the time is taken for UTC, which is off by hours at worst. */
static bool take_zone(const char **at, int64_t *date) {
    int hour, minute;
    if (!**at || take_one_of(at, "Zz"))
        return true;
    int64_t sign = **at == '-' ? -1 : 1;
    if (!take_one_of(at, "+-") || !take_digits(at, 2, 23, &hour))
        return false;
    take_one_of(at, ":");
    if (!take_digits(at, 2, 59, &minute))
        return false;
    *date -= sign * (hour * 60 + minute) * 60000;
    return true;
}

static bool take_time(const char **at, int64_t *date) {
    int hour, minute, second;
    if (!(take_one_of(at, "Tt -") && take_digits(at, 2, 23, &hour) && take_one_of(at, ":") &&
          take_digits(at, 2, 59, &minute) && take_one_of(at, ":") && take_digits(at, 2, 60, &second)))
        return false;
    *date += ((hour * 60 + minute) * 60 + second) * INT64_C(1000);
    if (take_one_of(at, "."))
        for (int64_t scale = 100; isdigit((unsigned char)**at); scale /= 10)
            *date += (*(*at)++ - '0') * scale;
    return take_zone(at, date);
}

int date_parse(int64_t *date, const char *text, struct error *err) {
    const char *at = text;
    if (!take_day(&at, date) || (*at && !take_time(&at, date)) || *at || *date <= 0 || *date >= END_OF_DATES)
        return fail_input(err, "\"%s\" is not a date after 1970, such as 2026-03-01T08:00:00Z", text);
    return 0;
}

static struct tm date_parts(int64_t date) {
    time_t seconds = (time_t)(date / 1000);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    return parts;
}

const char *date_text(struct arena *arena, int64_t date) {
    struct tm parts = date_parts(date);
    char text[64];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (date % 1000)
        return arena_printf(arena, "%s.%03dZ", text, (int)(date % 1000));
    return arena_printf(arena, "%sZ", text);
}

const char *date_stamp(struct arena *arena, int64_t date) {
    struct tm parts = date_parts(date);
    char text[64];
    strftime(text, sizeof text, "%Y%m%dT%H%M%SZ", &parts);
    return arena_copy(arena, text);
}
