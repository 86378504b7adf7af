#include "run/host.h"

#include <sched.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "mask/stream.h"
#include "run/amd.h"
#include "run/system_facts.h"

enum { QUOTED_BYTES = 200 };

static const char *const recorded_variables[] = {
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",      "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES", "CUDA_VERSION",
    "ROCM_VERSION",         "OMP_NUM_THREADS",        "RUNNER_NAME",
};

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

static bool has_rocm(const struct host_probe *probe) {
    static const char *const signs[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCM_PATH",
                                        "ROCM_VERSION"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (environment_get(probe->environment, probe->own, signs[i]))
            return true;
    return file_exists("/opt/rocm");
}

static struct device_claim claim_of(struct arena *arena, const struct host_probe *probe,
                                    const struct gpus *listed) {
    struct device_claim claim = {0};
    struct strings names = {0};
    EACH (view, &probe->views) {
        const struct visible_devices devices = device_view_resolve(arena, view, listed);
        claim.whole_host |= !devices.count;
        EACH (device, &devices) {
            /* An index that the host does not list is nobody's GPU. */
            if ((listed->count && !device->gpu && !text_starts_with(device->host_name, "MIG-")) ||
                strings_contain(&names, device->host_name))
                continue;
            LIST_PUSH(arena, &names, device->host_name);
            LIST_PUSH(arena, &claim.devices, *device);
        }
    }
    claim.whole_host |= !claim.devices.count;
    return claim;
}

static void name_device(struct arena *arena, struct host_survey *survey) {
    struct strings models = {0};
    survey->host.device_count = 0;
    EACH (device, &survey->claim.devices) {
        if (!survey->listed.count)
            break;
        /* Only a slice can be claimed and not listed, where the driver does not let this user see it. */
        const struct gpu *gpu = device->gpu ? device->gpu : survey->listed.items;
        const char *model = device->gpu ? gpu->model : arena_printf(arena, "%s MIG", gpu->model);
        if (!strings_contain(&models, model))
            LIST_PUSH(arena, &models, model);
        survey->host.device_count++;
        survey->host.driver = gpu->driver;
    }
    survey->host.device = models.count ? strings_join(arena, &models, " + ") : NULL;
}

static void take_gpus(struct arena *arena, struct host_survey *survey, const struct host_probe *probe,
                      struct gpus listed) {
    survey->listed = listed;
    survey->claim = claim_of(arena, probe, &survey->listed);
    name_device(arena, survey);
}

static const char *explain_fault(struct arena *arena, const struct host_probe *probe,
                                 const struct nvidia_answer *answer) {
    const char *what = answer->failure;
    const struct strings *wanted = &probe->views.items[0].names;
    if (!what && !wanted->count)
        what = "lists no GPU";
    else if (!what)
        what = arena_printf(arena, "lists none of this job's GPUs (%s)", strings_join(arena, wanted, ","));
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

struct host_survey host_survey(struct arena *arena, const struct host_probe *probe) {
    char **env = environment_build(arena, probe->environment, probe->own, &(struct overlay){0}, NULL);
    struct host_survey survey = {describe_system(arena, probe),
                                 .smi = {env, probe->signals, probe->deadline}};
    bool wants_gpu = false;
    EACH (view, &probe->views)
        wants_gpu |= view->wants_gpu;
    const bool expects_nvidia = wants_gpu && nvidia_smi_exists(arena, env);
    struct gpus of_nvidia = {0};
    const struct nvidia_answer answer =
        expects_nvidia ? nvidia_list(arena, &survey.smi, &of_nvidia) : (struct nvidia_answer){0};
    if (!answer.failure || probe->spreads)
        take_gpus(arena, &survey, probe, of_nvidia);
    if (!survey.host.device) /* an AMD host may well run an image that has nvidia-smi */
        take_gpus(arena, &survey, probe, amd_list(arena, has_rocm(probe)));
    if (!survey.host.device && !expects_nvidia)
        survey.host.device = survey.host.cpu;
    if (!survey.host.device && !answer.interrupted)
        survey.fault = explain_fault(arena, probe, &answer);
    return survey;
}
