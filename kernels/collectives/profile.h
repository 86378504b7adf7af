/* A rank's products and collectives, made by way of a recorder of when the host asked for each and when the
 * device ran it. */
#ifndef KERNLAP_COLLECTIVES_PROFILE_H
#define KERNLAP_COLLECTIVES_PROFILE_H

#include "collectives/team.h"

/* Seconds by clock_seconds(), which all ranks of a host share. */
struct period {
    double start, end;
};

struct profiled_call {
    struct matmul product; /* all zero for an all-reduce */
    size_t summed;         /* the elements of an all-reduce */
    struct period on_host, on_device;
    struct stamp started, ended; /* from which profile_stop finds `on_device` */
};

/* Start with only `team` set. */
struct profile {
    const struct team *team;
    struct arena *arena; /* NULL unless it is recording */
    struct stamp origin;
    double origin_on_host;
    struct {
        LIST_OF(struct profiled_call *);
    } calls;
};

/* The device must be idle for both. The calls are kept in the arena. */
int profile_start(struct profile *profile, struct arena *arena, struct error *err);
int profile_stop(struct profile *profile, struct error *err);

/* As the team's own, which is all that they do unless the profile is recording. */
int profile_matmul(struct profile *profile, const struct matmul *product, struct error *err);
int profile_start_all_reduce(struct profile *profile, float *sum, const float *part, size_t count,
                             struct error *err);

#endif
