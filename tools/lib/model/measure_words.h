/* What the words of a unit or of a metric's name, such as "cache misses/op" or "p99_latency", measure. */
#ifndef KERNLAP_MODEL_MEASURE_WORDS_H
#define KERNLAP_MODEL_MEASURE_WORDS_H

enum measure_kind {
    MEASURE_UNKNOWN,
    MEASURE_TIME,
    MEASURE_RATE,
    MEASURE_EFFORT, /* what work is paid with, such as cycles or joules */
    MEASURE_AMOUNT, /* such as bytes or instructions: a cost, unless it is divided by an effort */
    MEASURE_WASTE,  /* such as misses or allocations: always a cost */
    MEASURE_GAIN,   /* such as a speed-up, or work for each joule */
};

/* Only the noun that the phrase ends in counts, so "memory_bandwidth" is a rate and "memory_saved" is
 * unknown. A wrong guess would turn the gate round, whereas no guess makes it ask. */
enum measure_kind measure_kind_of(const char *phrase);

#endif
