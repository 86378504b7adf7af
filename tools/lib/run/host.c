#include "run/host.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "run/log.h"
#include "run/process.h"

#define PROBE_SECONDS 20.0

enum { LARGEST_SYSTEM_FILE = 16 << 20, MOST_DEVICES = 64 };

static const char *const recorded_variables[] = {
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
    "CUDA_VERSION",         "ROCM_VERSION",      "OMP_NUM_THREADS",     "RUNNER_NAME",
};

/* The rest of the first line that holds `label`, less the separator; NULL if there is none. */
static const char *system_fact(struct arena *arena, const char *path, const char *label) {
    struct text contents = {.arena = arena};
    struct error unused;
    const char *at = file_read(&contents, path, LARGEST_SYSTEM_FILE, &unused)
                         ? NULL
                         : strstr(text_string(&contents), label);
    if (!at)
        return NULL;
    at += strlen(label);
    at += strspn(at, " \t:");
    return *at && *at != '\n' ? arena_copy_bytes(arena, at, strcspn(at, "\n")) : NULL;
}

static void add_device(struct arena *arena, struct host *host, struct strings *models, const char *model) {
    host->device_count++;
    if (!strings_contain(models, model))
        LIST_PUSH(arena, models, model);
    host->device = strings_join(arena, models, " + ");
}

static struct strings ask_nvidia(struct arena *arena, char **env, struct signals *signals, double deadline) {
    const char *words[] = {"nvidia-smi", "--query-gpu=index,uuid,name,driver_version",
                           "--format=csv,noheader"};
    struct command command = {.argv = {words, COUNT_OF(words), 0}};
    struct strings lines = {0};
    struct process process;
    struct error unused;
    int output = memfd_create("nvidia-smi", MFD_CLOEXEC);
    if (output < 0)
        return lines;
    if (process_start(&process, &command, (struct launch){.env = env, .log_fd = output, .copy_fd = -1},
                      &unused) == 0) {
        double until = fmin(clock_seconds() + PROBE_SECONDS, deadline);
        while (!process_wait(&process, signals, until) && !signals->received && clock_seconds() < until)
            continue;
        process_end(&process, signals);
        lines = log_last_lines(arena, output, MOST_DEVICES);
    }
    close(output);
    return lines;
}

static void describe_nvidia(struct arena *arena, struct host *host, const struct strings *lines,
                            const struct device_claim *claim) {
    struct strings models = {0};
    EACH (line, lines) {
        struct strings fields = strings_split(arena, *line);
        if (fields.count == 4 && (claim->whole_host || strings_contain(&claim->devices, fields.items[0]) ||
                                  strings_contain(&claim->devices, fields.items[1]))) {
            add_device(arena, host, &models, fields.items[2]);
            host->driver = fields.items[3];
        }
    }
}

/* Only data-centre cards have a product name, which suits: a laptop's display adapter is not the device. */
static void describe_amd(struct arena *arena, struct host *host) {
    struct strings models = {0};
    struct strings paths = paths_matching(arena, "/sys/bus/pci/drivers/amdgpu/*/product_name");
    if (!paths.count)
        return;
    EACH (path, &paths) {
        const char *model = system_fact(arena, *path, "");
        if (model)
            add_device(arena, host, &models, model);
    }
    if (host->device)
        host->driver = system_fact(arena, "/sys/module/amdgpu/version", "");
}

struct host host_describe(struct arena *arena, const struct environment *environment, const struct pairs *own,
                          const struct device_claim *claim, struct signals *signals, double deadline) {
    struct utsname system = {0};
    cpu_set_t cpus;
    uname(&system);
    struct host host = {
        .name = arena_copy(arena, system.nodename),
        .system = arena_printf(arena, "%s %s %s", system.sysname, system.release, system.machine),
        .cpu = system_fact(arena, "/proc/cpuinfo", "model name"),
        .cpu_count = sched_getaffinity(0, sizeof cpus, &cpus) ? 0 : CPU_COUNT(&cpus),
    };
    host.cpu = host.cpu ? host.cpu : arena_copy(arena, system.machine);
    for (size_t i = 0; i < COUNT_OF(recorded_variables); i++) {
        const char *value = environment_get(environment, own, recorded_variables[i]);
        if (value)
            pairs_set(arena, &host.env, recorded_variables[i], value);
    }
    struct strings lines = ask_nvidia(
        arena, environment_build(arena, environment, own, &(struct pairs){0}, NULL), signals, deadline);
    describe_nvidia(arena, &host, &lines, claim);
    if (!host.device)
        describe_amd(arena, &host);
    host.device = host.device ? host.device : host.cpu;
    return host;
}
