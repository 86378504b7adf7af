/* Asks nvidia-smi about this host's GPUs. */
#ifndef KERNLAP_RUN_NVIDIA_H
#define KERNLAP_RUN_NVIDIA_H

#include "run/gpu.h"
#include "run/signals.h"

struct nvidia_smi {
    char **env;
    struct signals *signals;
    double deadline; /* clock_seconds */
};

/* What it said, and how it ended. With one dead GPU it fails, and still lists the others. */
struct nvidia_answer {
    struct strings lines;
    const char *failure; /* NULL if it ended well */
    bool interrupted;    /* by a signal or the deadline, so it says nothing of the host */
};

bool nvidia_smi_exists(struct arena *arena, char **env);

/* Adds each card that it lists, and then each MIG slice, whose index is CARD:SLICE. */
struct nvidia_answer nvidia_list(struct arena *arena, const struct nvidia_smi *smi, struct gpus *gpus);

/* Returns false if nvidia-smi says nothing of these GPUs. */
bool nvidia_read(struct arena *arena, const struct nvidia_smi *smi, const struct gpus *gpus,
                 struct gpu_reading *reading);

/* Adds the processes that compute on them. */
void nvidia_add_users(struct arena *arena, const struct nvidia_smi *smi, const struct gpus *gpus,
                      struct gpu_users *users);

#endif
