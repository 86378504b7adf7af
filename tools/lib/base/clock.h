/* Elapsed time, and dates as milliseconds since 1970 UTC. */
#ifndef KERNLAP_BASE_CLOCK_H
#define KERNLAP_BASE_CLOCK_H

#include <stdint.h>

#include "base/arena.h"

/* Seconds from an arbitrary start. Setting the system's date does not move it. */
double clock_seconds(void);
void clock_sleep(double seconds);

/* The wait until a clock_seconds() time, as poll takes it: rounded up, never negative, at most an hour. */
int clock_milliseconds_until(double seconds);

/* The start of the year 9999. A date that is read must also be one that can be written and read again. */
#define END_OF_DATES INT64_C(253370764800000)

int64_t date_now(void);

/* Reads RFC 3339 with any offset, or a bare date as its midnight. With no zone it is in UTC. */
int date_parse(int64_t *date, const char *text, struct error *err);

/* RFC 3339 in UTC, with milliseconds only where there are some. */
const char *date_text(struct arena *arena, int64_t date);

/* "20261225T100441Z", for names that sort by time. */
const char *date_stamp(struct arena *arena, int64_t date);

#endif
