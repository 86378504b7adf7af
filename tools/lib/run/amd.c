#include "run/amd.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "run/system_facts.h"

#define RENDER_NODE "renderD"

enum { HERTZ_IN_MEGAHERTZ = 1000000, MILLIDEGREES = 1000 };

static const char *rooted(struct arena *arena, const char *path) {
    const char *root = getenv("KERNLAP_SYSTEM_ROOT");
    return arena_printf(arena, "%s%s", root ? root : "", path);
}

static struct strings below(struct arena *arena, const char *folder, const char *pattern) {
    return paths_matching(arena, path_join(arena, path_as_pattern(arena, folder), pattern));
}

/* Such as "renderD128", or NULL. */
static const char *render_node_of(struct arena *arena, const char *folder) {
    const struct strings nodes = below(arena, folder, "drm/" RENDER_NODE "*");
    return nodes.count ? path_name(nodes.items[0]) : NULL;
}

struct gpus amd_list(struct arena *arena, bool has_rocm) {
    const struct strings folders = below(arena, rooted(arena, "/sys/bus/pci/drivers/amdgpu"), "*:*");
    struct gpus gpus = {0};
    EACH (folder, &folders) {
        const char *model = system_fact(arena, path_join(arena, *folder, "product_name"), "");
        const char *chip = system_fact(arena, path_join(arena, *folder, "device"), "");
        const char *serial = system_fact(arena, path_join(arena, *folder, "unique_id"), "");
        const char *node = render_node_of(arena, *folder);
        /* A container sees every card in sysfs, but has the device files of its own only. */
        const bool is_withheld = node && !file_exists(path_join(arena, rooted(arena, "/dev/dri"), node));
        if (is_withheld || (!model && !(has_rocm && chip)))
            continue;
        const struct gpu gpu = {arena_printf(arena, "%zu", gpus.count),
                                arena_printf(arena, "GPU-%s", serial ? serial : path_name(*folder)),
                                model ? model : arena_printf(arena, "AMD GPU %s", chip),
                                system_fact(arena, rooted(arena, "/sys/module/amdgpu/version"), ""),
                                .folder = *folder};
        LIST_PUSH(arena, &gpus, gpu);
    }
    return gpus;
}

/* sysfs names no reason for a low clock, but the card slows itself at a sensor's critical temperature. */
void amd_read(struct arena *arena, const struct gpu *gpu, struct gpu_reading *reading) {
    const struct strings clocks = below(arena, gpu->folder, "hwmon/*/freq1_input");
    const struct strings sensors = below(arena, gpu->folder, "hwmon/*/temp*_input");
    EACH (clock, &clocks)
        gpu_reading_add(reading, (struct gpu_reading){
                                     .clock_mhz = (int)(system_number(arena, *clock) / HERTZ_IN_MEGAHERTZ)});
    EACH (sensor, &sensors) {
        const int stem = (int)(strlen(*sensor) - strlen("input"));
        const long now = system_number(arena, *sensor);
        const long critical = system_number(arena, arena_printf(arena, "%.*scrit", stem, *sensor));
        gpu_reading_add(reading,
                        (struct gpu_reading){.temperature = (int)(now / MILLIDEGREES),
                                             .throttles = critical && now >= critical ? THROTTLE_HEAT : 0});
    }
}

/* The compute driver has an id of its own for each GPU. */
static const char *compute_id_of(struct arena *arena, const struct gpu *gpu) {
    const char *node = render_node_of(arena, gpu->folder);
    const struct strings nodes = below(arena, rooted(arena, "/sys/class/kfd/kfd/topology/nodes"), "*");
    EACH (folder, &nodes)
        if (node &&
            text_equal(system_fact(arena, path_join(arena, *folder, "properties"), "drm_render_minor"),
                       node + strlen(RENDER_NODE)))
            return system_fact(arena, path_join(arena, *folder, "gpu_id"), "");
    return NULL;
}

void amd_add_users(struct arena *arena, const struct gpu *gpu, struct gpu_users *users) {
    const char *id = compute_id_of(arena, gpu);
    if (!id)
        return;
    const struct strings uses =
        below(arena, rooted(arena, "/sys/class/kfd/kfd/proc"), arena_printf(arena, "*/vram_%s", id));
    EACH (use, &uses)
        if (system_number(arena, *use) > 0)
            LIST_PUSH(arena, users,
                      (struct gpu_user){strtol(path_name(path_folder(arena, *use)), NULL, 10), NULL});
}
