/* One GPU of this host, and what it shows at a moment, whoever made it. */
#ifndef KERNLAP_RUN_GPU_H
#define KERNLAP_RUN_GPU_H

#include "base/text.h"

struct gpu {
    const char *index; /* as this job sees it. In a container or under Slurm, every job's first is 0 */
    const char *uuid;  /* the same for every job on the host */
    const char *model, *driver;
    const char *card;   /* for a MIG slice, the UUID of the card that it is a part of */
    const char *folder; /* for an AMD GPU, its own in sysfs */
};

struct gpus {
    LIST_OF(struct gpu);
};

struct gpu_user {
    long pid; /* the host's, which a container cannot see */
    const char *name;
};

struct gpu_users {
    LIST_OF(struct gpu_user);
};

/* Of all the GPUs that were asked about. A figure that is unknown is 0. */
struct gpu_reading {
    int clock_mhz;   /* the lowest */
    int temperature; /* the highest, in degrees Celsius */
    unsigned throttles;
};

enum throttle { THROTTLE_HEAT = 1, THROTTLE_POWER_BRAKE = 2, THROTTLE_HARDWARE = 4 };

/* Makes `reading` cover `more` too. */
static inline void gpu_reading_add(struct gpu_reading *reading, struct gpu_reading more) {
    if (more.clock_mhz > 0 && (!reading->clock_mhz || more.clock_mhz < reading->clock_mhz))
        reading->clock_mhz = more.clock_mhz;
    if (more.temperature > reading->temperature)
        reading->temperature = more.temperature;
    reading->throttles |= more.throttles;
}

#endif
