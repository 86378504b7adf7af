#include "device/host.h"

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
