#include "device/host.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"

int host_usable_cpus(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    long online = sysconf(_SC_NPROCESSORS_ONLN); /* there are more CPUs than a cpu_set_t holds */
    return online > 0 ? (int)online : 1;
}

/* A file that is absent or unreadable counts as empty: each of these is missing on some system. */
static const char *contents_of(struct arena *arena, const char *folder, const char *name) {
    struct text contents = {.arena = arena};
    struct error ignored;
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    return file_read(&contents, path, (size_t)16 << 20, &ignored) ? "" : text_string(&contents);
}

/* What follows the first `key` on its line, without the separator; NULL if there is none. */
static const char *value_after(struct arena *arena, const char *contents, const char *key) {
    const char *found = strstr(contents, key);
    if (!found)
        return NULL;
    found += strlen(key);
    found += strspn(found, " \t:");
    return arena_copy_bytes(arena, found, strcspn(found, "\n"));
}

struct placed_cpu {
    long core; /* the number of its first CPU */
    int number;
};

static int compare_places(const void *left, const void *right) {
    const struct placed_cpu *a = left, *b = right;
    return a->core != b->core ? COMPARE(a->core, b->core) : COMPARE(a->number, b->number);
}

int host_choose_cpus(struct arena *arena, const char *root, int *cpus, size_t count, struct error *err) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return fail_system(err, "cannot list the usable CPUs: %s", strerror(errno));
    struct placed_cpu *places = ARENA_ARRAY(arena, struct placed_cpu, count);
    size_t found = 0;
    for (int number = 0; found < count; number = (number + 1) % CPU_SETSIZE) {
        if (!CPU_ISSET(number, &allowed))
            continue;
        const char *siblings = contents_of(
            arena, root,
            arena_printf(arena, "sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", number));
        places[found++] = (struct placed_cpu){*siblings ? strtol(siblings, NULL, 10) : number, number};
    }
    sort_items(places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count; i++)
        cpus[i] = places[i].number;
    return 0;
}

const char *host_cpu_model(struct arena *arena, const char *root) {
    const char *cpuinfo = contents_of(arena, root, "proc/cpuinfo");
    const char *model = value_after(arena, cpuinfo, "model name");
    if (model && *model)
        return model;
    /* Arm kernels give only the numbers of the designer and the core. */
    const char *designer = value_after(arena, cpuinfo, "CPU implementer");
    const char *part = value_after(arena, cpuinfo, "CPU part");
    if (designer && part)
        return arena_printf(arena, "Arm implementer %s part %s", designer, part);
    struct utsname system;
    return arena_printf(arena, "%s CPU", uname(&system) ? "unknown" : system.machine);
}

const char *host_module_version(struct arena *arena, const char *root, const char *module) {
    const char *contents = contents_of(arena, root, arena_printf(arena, "sys/module/%s/version", module));
    size_t length = strcspn(contents, "\n");
    return length ? arena_copy_bytes(arena, contents, length) : NULL;
}

/* "max", like anything else that is not a number, is no limit. */
static double limit_from(const char *text) {
    char *end;
    double limit = strtod(text, &end);
    return end == text ? INFINITY : limit;
}

/* A group is bound by the limit of each of its ancestors too. */
static double group_limit(struct arena *arena, const char *mount, const char *group, const char *name) {
    double limit = INFINITY;
    for (; group && *group == '/'; group = group[1] ? path_folder(arena, group) : NULL) {
        const char *folder = arena_printf(arena, "%s%s", mount, group);
        limit = fmin(limit, limit_from(contents_of(arena, folder, name)));
    }
    return limit;
}

double host_free_memory(const char *root) {
    struct arena arena = {0};
    const char *kibibytes = value_after(&arena, contents_of(&arena, root, "proc/meminfo"), "MemAvailable");
    const char *groups = arena_printf(&arena, "\n%s", contents_of(&arena, root, "proc/self/cgroup"));
    double version_1 = group_limit(&arena, arena_printf(&arena, "%s/sys/fs/cgroup/memory", root),
                                   value_after(&arena, groups, ":memory:"), "memory.limit_in_bytes");
    double version_2 = group_limit(&arena, arena_printf(&arena, "%s/sys/fs/cgroup", root),
                                   value_after(&arena, groups, "\n0::"), "memory.max");
    double available = kibibytes ? 1024 * limit_from(kibibytes) : INFINITY;
    arena_free(&arena);
    return fmin(available, fmin(version_1, version_2));
}
