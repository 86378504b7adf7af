#include "run/host.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "mask/stream.h"
#include "run/log.h"
#include "run/process.h"

/* Without persistence mode, a host with eight GPUs is slow to answer. */
#define PROBE_SECONDS 40.0
/* A deadline that leaves less than this is no sign of a hang. */
#define LEAST_PROBE_SECONDS 1.0

enum { LARGEST_SYSTEM_FILE = 16 << 20, MOST_DEVICES = 64, QUOTED_BYTES = 200 };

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

/* What nvidia-smi said, and how it ended. */
struct answer {
    struct strings lines;
    const char *failure; /* NULL if it ended well */
    bool interrupted;    /* by a signal or the deadline, so it says nothing of the host */
};

/* exec's errno cannot tell: a program whose interpreter is missing also gives ENOENT. */
static bool has_nvidia_smi(struct arena *arena, char **env) {
    while (*env && !text_starts_with(*env, "PATH="))
        env++;
    char *folders = *env ? arena_copy(arena, *env + strlen("PATH=")) : NULL;
    for (const char *folder; (folder = strsep(&folders, ":"));)
        if (file_exists(path_join(arena, folder, "nvidia-smi")))
            return true;
    return false;
}

static const char *failure_of(struct arena *arena, const struct keeper_state *state) {
    if (state->start_error)
        return arena_printf(arena, "cannot be started: %s", strerror(state->start_error));
    if (WIFSIGNALED(state->wait_status))
        return arena_printf(arena, "was killed by signal %d", WTERMSIG(state->wait_status));
    int code = WEXITSTATUS(state->wait_status);
    return code ? arena_printf(arena, "failed with exit status %d", code) : NULL;
}

static void await_answer(struct arena *arena, const struct host_probe *probe, struct process *process,
                         struct answer *answer) {
    double patience = fmin(PROBE_SECONDS, probe->deadline - clock_seconds());
    double until = clock_seconds() + patience;
    while (!process_wait(process, probe->signals, until) && !probe->signals->received &&
           clock_seconds() < until)
        continue;
    bool exited = process->state.exited;
    answer->failure =
        exited ? failure_of(arena, &process->state)
               : arena_printf(arena, "gave no answer in %s", duration_text(arena, fmax(patience, 0)));
    answer->interrupted =
        answer->failure && (signals_arrived(probe->signals) || (!exited && patience < LEAST_PROBE_SECONDS));
    process_end(process, probe->signals);
}

static struct answer ask_nvidia(struct arena *arena, const struct host_probe *probe, char **env) {
    const char *words[] = {"nvidia-smi", "--query-gpu=index,uuid,name,driver_version",
                           "--format=csv,noheader"};
    struct command command = {.argv = {words, COUNT_OF(words), 0}};
    int output = memfd_create("nvidia-smi", MFD_CLOEXEC);
    if (output < 0)
        return (struct answer){.failure = arena_printf(arena, "cannot be started: %s", strerror(errno))};
    /* With the job's own masker, a doubtful variable could change the device's name. */
    struct launch launch = {.env = env, .masker = masker_new(arena), .log_fd = output, .copy_fd = -1};
    struct answer answer = {0};
    struct process process;
    struct error err;
    if (process_start(&process, &command, launch, &err))
        answer.failure = arena_printf(arena, "cannot be started: %s", err.message);
    else
        await_answer(arena, probe, &process, &answer);
    answer.lines = log_last_lines(arena, output, MOST_DEVICES);
    close(output);
    return answer;
}

static void describe_nvidia(struct arena *arena, struct host *host, const struct strings *lines,
                            const struct device_claim *claim) {
    struct strings models = {0};
    EACH (line, lines) {
        struct strings fields = strings_split(arena, *line);
        bool is_card = fields.count == 4 && isdigit((unsigned char)fields.items[0][0]);
        if (is_card && device_claim_covers(claim, fields.items[0], fields.items[1])) {
            add_device(arena, host, &models, fields.items[2]);
            host->driver = fields.items[3];
        }
    }
}

static const char *explain_fault(struct arena *arena, const struct host_probe *probe,
                                 const struct answer *answer) {
    const char *what = answer->failure;
    if (!what && probe->claim->sees_all)
        what = "lists no GPU";
    else if (!what)
        what = arena_printf(arena, "lists none of this job's GPUs (%s)",
                            strings_join(arena, &probe->claim->devices, ","));
    if (answer->failure && answer->lines.count) {
        const char *said =
            mask_text(arena, probe->masker, MASK_PROSE, strings_join(arena, &answer->lines, " "));
        what = arena_printf(arena, "%s: %s", what,
                            text_printable(arena, text_shorten(arena, said, QUOTED_BYTES)));
    }
    return arena_printf(arena,
                        "the host is faulty: nvidia-smi %s; if this job needs no NVIDIA GPU, set "
                        "CUDA_VISIBLE_DEVICES=-1",
                        what);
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

static struct host describe_system(struct arena *arena, const struct host_probe *probe) {
    struct utsname system = {0};
    cpu_set_t cpus;
    uname(&system);
    struct host host = {
        .name = mask_text(arena, probe->masker, MASK_NAME, system.nodename),
        .system = arena_printf(arena, "%s %s %s", system.sysname, system.release, system.machine),
        .cpu = system_fact(arena, "/proc/cpuinfo", "model name"),
        .cpu_count = sched_getaffinity(0, sizeof cpus, &cpus) ? 0 : CPU_COUNT(&cpus),
    };
    host.cpu = host.cpu ? host.cpu : arena_copy(arena, system.machine);
    for (size_t i = 0; i < COUNT_OF(recorded_variables); i++) {
        const char *value = environment_get(probe->environment, probe->own, recorded_variables[i]);
        if (value)
            pairs_set(arena, &host.env, recorded_variables[i],
                      mask_text(arena, probe->masker, MASK_PROSE, value));
    }
    return host;
}

struct host host_describe(struct arena *arena, const struct host_probe *probe, const char **fault) {
    struct host host = describe_system(arena, probe);
    char **env = environment_build(arena, probe->environment, probe->own, &(struct overlay){0}, NULL);
    bool expects_nvidia = probe->claim->wants_gpu && has_nvidia_smi(arena, env);
    struct answer answer = expects_nvidia ? ask_nvidia(arena, probe, env) : (struct answer){0};
    if (!answer.failure)
        describe_nvidia(arena, &host, &answer.lines, probe->claim);
    if (!host.device) /* an AMD host may well run an image that has nvidia-smi */
        describe_amd(arena, &host);
    if (!host.device && !expects_nvidia)
        host.device = host.cpu;
    if (!host.device && !answer.interrupted)
        *fault = explain_fault(arena, probe, &answer);
    return host;
}
