#include "device/gpu/gpu.h"

#include "base/program.h"
#include "base/quantity.h"
#include "device/host.h"

#define DEFAULT_LEAST_CLOCK "75%"

static int finish(struct device *device, struct error *err) {
    return gpu_wait(gpu_of(device)->stream, err);
}

static int available(struct device *device, size_t *bytes, struct error *err) {
    (void)device;
    return gpu_free_bytes(bytes, err);
}

static int allocate(struct device *device, void **address, size_t bytes, struct error *err) {
    (void)device;
    return gpu_allocate(address, bytes, err);
}

void gpu_warn_once(const struct error *err) {
    static bool warned;
    if (!warned)
        say("warning: %s", err->message);
    warned = true;
}

static void release(struct device *device, void *address) {
    (void)device;
    struct error err;
    if (gpu_release(address, &err))
        gpu_warn_once(&err);
}

static int fill(struct device *device, void *address, int byte, size_t bytes, struct error *err) {
    return gpu_fill(gpu_of(device)->stream, address, byte, bytes, err) ? -1 : finish(device, err);
}

static int upload(struct device *device, void *address, const void *host, size_t bytes, struct error *err) {
    return gpu_upload(gpu_of(device)->stream, address, host, bytes, err) ? -1 : finish(device, err);
}

static int download(struct device *device, void *host, const void *address, size_t bytes, struct error *err) {
    return gpu_download(gpu_of(device)->stream, host, address, bytes, err) ? -1 : finish(device, err);
}

static const struct device_memory memory = {available, allocate, release, fill, upload, download};

static int time_calls(struct device *device, const struct batch *batch, struct lap *lap, struct error *err) {
    return gpu_timer_run(&gpu_of(device)->timer, batch, lap, err);
}

static int read_options(struct gpu_device *gpu, struct gpu_timing_rule *rule, struct error *err) {
    rule->cold = !text_equal(gpu->cache, "hot");
    if (percent_parse(&rule->least_clock, gpu->least_clock ? gpu->least_clock : DEFAULT_LEAST_CLOCK, err))
        return fail_within(err, "--least-clock");
    if (rule->least_clock >= 1)
        return fail_input(err, "--least-clock: %s would drop every sample; keep it below 100%%",
                          gpu->least_clock);
    return 0;
}

static void describe(struct gpu_device *gpu, struct arena *arena, bool cold) {
    const struct gpu_facts *facts = &gpu->facts;
    struct device *device = &gpu->device;
    const char *module = host_module_version(arena, "", facts->kernel_module);
    device->model = facts->model;
    const char *driver =
        module ? module : arena_printf(arena, "%s %d", gpu_runtime_name(), facts->driver_version);
    /* The architecture goes in the driver's field, where a change keeps the series and is reported. */
    device->driver = arena_printf(arena, "%s (%s)", driver, facts->architecture);
    device->setup = arena_printf(
        arena, "driver %s, runtime %d, %d multiprocessors rated at %d MHz, memory at %d MHz, %s L2",
        device->driver, facts->runtime_version, facts->multiprocessors, facts->rated_clock_khz / 1000,
        facts->memory_clock_khz / 1000, cold ? "cold" : "hot");
    if (!cold)
        pairs_set(arena, &device->params, "cache", "hot");
}

static void close_gpu(struct device *device) {
    struct gpu_device *gpu = gpu_of(device);
    struct error err;
    if (gpu_timer_close(&gpu->timer, &err))
        gpu_warn_once(&err);
    if (gpu->stream && gpu_stop(gpu->stream, &err))
        gpu_warn_once(&err);
}

static int open_gpu(struct device *device, struct arena *arena, struct error *err) {
    struct gpu_device *gpu = gpu_of(device);
    struct gpu_timing_rule rule;
    if (read_options(gpu, &rule, err))
        return -1;
    if (gpu_start(&gpu->facts, &gpu->stream, err) ||
        gpu_timer_open(&gpu->timer, gpu->stream, &gpu->facts, rule, err)) {
        close_gpu(device);
        return -1;
    }
    describe(gpu, arena, rule.cold);
    device->memory = &memory;
    device->time = time_calls;
    device->finish = finish;
    return 0;
}

static const struct option_spec options[] = {
    {"cache", "STATE", OPTION_TEXT, offsetof(struct gpu_device, cache),
     "cold, the default, empties L2 before each call; hot runs calls back to back",
     .choices = CHOICES("cold", "hot")},
    {"least-clock", "PERCENT", OPTION_TEXT, offsetof(struct gpu_device, least_clock),
     "drop samples taken below this share of the rated clock; default " DEFAULT_LEAST_CLOCK
     ", but none for gemm, blas and collectives"},
};

const struct backend gpu_backend = {
    .options = options,
    .option_count = COUNT_OF(options),
    .size = sizeof(struct gpu_device),
    .open = open_gpu,
    .close = close_gpu,
};
