/* Which devices of this host a job's commands can see. */
#ifndef KERNLAP_RUN_DEVICES_H
#define KERNLAP_RUN_DEVICES_H

#include "run/environment.h"
#include "run/gpu.h"

/* What the *_VISIBLE_DEVICES of one command say. */
struct device_view {
    const char *variable;  /* the one that counts, or NULL if nothing narrows the devices */
    struct strings names;  /* its entries: indices or UUIDs */
    struct strings outer;  /* what ROCR_ or NVIDIA_VISIBLE_DEVICES left, for those indices to count in */
    bool is_outer_applied; /* a container's runtime has done so already, if this runs in one */
    bool wants_gpu;        /* CUDA_VISIBLE_DEVICES does not hide them all */

    /* The view of NVIDIA's GPUs, if CUDA's variable is set. Slurm sets AMD's too, on any host. */
    const struct device_view *of_nvidia;
};

struct device_view device_view_of(struct arena *arena, const struct environment *environment,
                                  const struct pairs *own);
bool device_views_equal(struct arena *arena, const struct device_view *a, const struct device_view *b);

/* One device that a command can see. */
struct visible_device {
    const char *name;      /* what a command is given to see only this one; see device_view_variable */
    const char *host_name; /* the best name that other jobs on the host would know it by */
    const struct gpu *gpu; /* NULL if the host does not list it */
};

struct visible_devices {
    LIST_OF(struct visible_device);
};

/* In the command's own order. It is empty if nothing narrows the devices and the host lists none. */
struct visible_devices device_view_resolve(struct arena *arena, const struct device_view *view,
                                           const struct gpus *listed);

/* The variable that narrows the view to one of its devices. */
const char *device_view_variable(const struct device_view *view, const struct gpus *listed);

#endif
