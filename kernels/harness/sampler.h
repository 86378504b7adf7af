/* Warms a kernel up, then times it until its median is known well enough or the time is up. */
#ifndef KERNLAP_HARNESS_SAMPLER_H
#define KERNLAP_HARNESS_SAMPLER_H

#include "device/device.h"

enum {
    FEWEST_WARM_UP_CALLS = 2,
    FEWEST_SAMPLES = 3,         /* taken even if the time is up */
    FEWEST_STABLE_SAMPLES = 10, /* fewer cannot bound a median */
    MOST_SAMPLES = 2000,
    MOST_THROTTLED_IN_A_ROW = 100,
    FEWEST_ROUNDS = 15, /* of rows that take turns */
    MOST_ROUNDS = 200,
};

/* Times are in seconds. */
struct sampling_rule {
    double warm_up_time;
    double least_time;      /* before which no median counts as stable: a quiet moment proves little */
    double most_time;       /* after which sampling stops regardless */
    double shortest_sample; /* quicker calls are timed in batches */
    double precision;       /* of a stable median, as a fraction of it */
};

struct stopwatch {
    /* Makes `calls` calls, and fills in the zeroed `lap`. */
    int (*time)(void *context, size_t calls, struct lap *lap, struct error *err);
    /* The wall clock, which also counts what a device does between samples. */
    double (*now)(void *context);
    void *context;
};

enum stop_reason { STOPPED_STABLE, STOPPED_AT_TIME_LIMIT, STOPPED_AT_SAMPLE_LIMIT };

struct samples {
    double seconds[MOST_SAMPLES]; /* for one call, in the order taken */
    size_t count;
    size_t batch; /* the calls in each */
    double median;
    double uncertainty; /* half the width of the median's 95% confidence interval, as a fraction of it */
    enum stop_reason stopped;
    size_t throttled; /* samples that were dropped */
    double clock_hz;  /* the mean over those that were kept; 0 if the device does not measure it */
};

/* The rule for a limit on the sampling time, of which the other times are shares. */
struct sampling_rule sampling_rule_for(double most_time, double precision);

/* Also finds how many calls make a sample. */
int sampler_warm_up(size_t *batch, const struct sampling_rule *rule, const struct stopwatch *watch,
                    struct error *err);

/* Fails if the device stays throttled before there are enough samples. */
int sampler_measure(struct samples *samples, size_t batch, const struct sampling_rule *rule,
                    const struct stopwatch *watch, struct error *err);

/* One of several that are timed in turn. */
struct turn {
    struct stopwatch watch;
    size_t batch;
    double seconds[MOST_ROUNDS]; /* for one call */
};

/* Goes round until `most_time` is up. A round in which the device was throttled is dropped whole. */
int sampler_take_turns(size_t *rounds, struct turn *turns, size_t count, const struct sampling_rule *rule,
                       struct error *err);

const char *stop_reason_name(enum stop_reason reason);

#endif
