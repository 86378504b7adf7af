#include "run/devices.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define CUDA_VARIABLE "CUDA_VISIBLE_DEVICES"
#define ROCR_VARIABLE "ROCR_VISIBLE_DEVICES"

/* CUDA stops at the first entry that names no device, as "", "-1" and Slurm's "NoDevFiles" do. */
static bool hides_every_gpu(const char *visible) {
    if (!visible)
        return false;
    visible += strspn(visible, " ");
    return !isdigit((unsigned char)*visible) && !text_starts_with(visible, "GPU-") &&
           !text_starts_with(visible, "MIG-") && !text_equal(visible, "all");
}

/* The container toolkit's other values, "all", "none" and "void", name no device. */
static struct strings given_to_container(struct arena *arena, const char *visible) {
    return visible && !hides_every_gpu(visible) && !text_equal(visible, "all") ? strings_split(arena, visible)
                                                                               : (struct strings){0};
}

static struct device_view view_by_cuda(struct arena *arena, const char *of_cuda, const char *of_container) {
    const bool narrows = !text_equal(of_cuda, "all");
    return (struct device_view){.variable = narrows ? CUDA_VARIABLE : NULL,
                                .names = narrows && !hides_every_gpu(of_cuda) ? strings_split(arena, of_cuda)
                                                                              : (struct strings){0},
                                .outer = given_to_container(arena, of_container),
                                .is_outer_applied = true};
}

static const struct device_view *view_for(const struct device_view *view, const struct gpus *listed) {
    return view->of_nvidia && listed->count && !listed->items[0].folder ? view->of_nvidia : view;
}

struct device_view device_view_of(struct arena *arena, const struct environment *environment,
                                  const struct pairs *own) {
    /* The innermost comes first. */
    static const char *const variables[] = {"HIP_VISIBLE_DEVICES", CUDA_VARIABLE, ROCR_VARIABLE};
    const char *of_rocr = environment_get(environment, own, ROCR_VARIABLE);
    const char *of_cuda = environment_get(environment, own, CUDA_VARIABLE);
    const char *of_container = environment_get(environment, own, "NVIDIA_VISIBLE_DEVICES");
    struct device_view view = {.wants_gpu = !hides_every_gpu(of_cuda)};
    if (of_cuda) {
        struct device_view *of_nvidia = ARENA_NEW(arena, struct device_view);
        *of_nvidia = view_by_cuda(arena, of_cuda, of_container);
        view.of_nvidia = of_nvidia;
    }
    for (size_t i = 0; i < COUNT_OF(variables) && !view.variable; i++) {
        const char *value = environment_get(environment, own, variables[i]);
        /* A job may hide NVIDIA's GPUs and still be given AMD's. */
        if (!value || text_equal(value, "all") ||
            (of_rocr && hides_every_gpu(value) && i + 1 < COUNT_OF(variables)))
            continue;
        view.variable = variables[i];
        view.names = hides_every_gpu(value) ? (struct strings){0} : strings_split(arena, value);
    }
    view.is_outer_applied = !of_rocr;
    if (!of_rocr)
        view.outer = given_to_container(arena, of_container);
    else if (!text_equal(view.variable, ROCR_VARIABLE))
        view.outer = strings_split(arena, of_rocr);
    return view;
}

bool device_views_equal(struct arena *arena, const struct device_view *a, const struct device_view *b) {
    if (a->of_nvidia && b->of_nvidia && !device_views_equal(arena, a->of_nvidia, b->of_nvidia))
        return false;
    return !a->of_nvidia == !b->of_nvidia && text_equal(a->variable, b->variable) &&
           a->wants_gpu == b->wants_gpu &&
           text_equal(strings_join(arena, &a->names, ","), strings_join(arena, &b->names, ",")) &&
           text_equal(strings_join(arena, &a->outer, ","), strings_join(arena, &b->outer, ","));
}

/* A card in MIG mode is used through its slices, and CUDA takes the first. A UUID may be shortened. */
static const struct gpu *gpu_named(const struct gpus *listed, const char *name) {
    const struct gpu *named = NULL;
    EACH (gpu, listed)
        if (!named &&
            (text_equal(gpu->index, name) || (strchr(name, '-') && text_starts_with(gpu->uuid, name))))
            named = gpu;
    EACH (gpu, listed)
        if (named && text_equal(gpu->card, named->uuid))
            return gpu;
    return named;
}

static bool has_slices(const struct gpus *listed, const struct gpu *card) {
    EACH (gpu, listed)
        if (text_equal(gpu->card, card->uuid))
            return true;
    return false;
}

static struct visible_device device_of(const char *name, const char *host_name, const struct gpu *gpu) {
    return (struct visible_device){name, gpu ? gpu->uuid : host_name, gpu};
}

/* With no variable, a command sees what is listed. Outside a container that is more than it was given. */
static struct visible_devices all_devices(struct arena *arena, const struct device_view *view,
                                          const struct gpus *listed) {
    struct visible_devices devices = {0}, given = {0};
    EACH (gpu, listed)
        if (!has_slices(listed, gpu))
            LIST_PUSH(arena, &devices, device_of(gpu->folder ? gpu->index : gpu->uuid, NULL, gpu));
    if (!view->outer.count || (devices.count && devices.count <= view->outer.count))
        return devices;
    for (size_t i = 0; i < view->outer.count; i++) {
        const struct gpu *gpu = gpu_named(listed, view->outer.items[i]);
        LIST_PUSH(arena, &given,
                  device_of(gpu ? gpu->uuid : arena_printf(arena, "%zu", i), view->outer.items[i], gpu));
    }
    return given;
}

struct visible_devices device_view_resolve(struct arena *arena, const struct device_view *view,
                                           const struct gpus *listed) {
    struct visible_devices devices = {0};
    view = view_for(view, listed);
    if (!view->variable)
        return all_devices(arena, view, listed);
    EACH (name, &view->names) {
        char *end;
        const size_t index = strtoul(*name, &end, 10);
        const char *host_name = !*end && index < view->outer.count ? view->outer.items[index] : *name;
        LIST_PUSH(arena, &devices,
                  device_of(*name, host_name, gpu_named(listed, view->is_outer_applied ? *name : host_name)));
    }
    return devices;
}

const char *device_view_variable(const struct device_view *view, const struct gpus *listed) {
    view = view_for(view, listed);
    return view->variable                             ? view->variable
           : listed->count && listed->items[0].folder ? ROCR_VARIABLE
                                                      : CUDA_VARIABLE;
}
