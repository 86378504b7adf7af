#include "device/cpu.h"

#include "base/clock.h"
#include "device/host.h"

enum { MOST_THREADS = 4096 };

static int time_calls(struct device *device, const struct batch *batch, struct lap *lap, struct error *err) {
    (void)device;
    double start = clock_seconds();
    for (size_t call = 0; call < batch->calls; call++)
        if (batch->launch(batch->context, err))
            return -1;
    lap->seconds = clock_seconds() - start;
    return 0;
}

static int open_cpu(struct device *device, struct arena *arena, struct error *err) {
    struct cpu_device *cpu = cpu_of(device);
    if (cpu->threads > MOST_THREADS)
        return fail_input(err, "--threads: %d is more than the limit of %d", cpu->threads, MOST_THREADS);
    if (!cpu->threads)
        cpu->threads = host_usable_cpus();
    if (isa_choose(&cpu->isa, cpu->wanted_isa, err))
        return fail_within(err, "--isa");
    device->model = host_cpu_model(arena, "");
    device->setup = arena_printf(arena, "%s, %d thread%s", isa_name(cpu->isa), cpu->threads,
                                 plural((size_t)cpu->threads));
    device->time = time_calls;
    return pool_start(arena, &cpu->pool, (size_t)cpu->threads, err);
}

static void close_cpu(struct device *device) {
    pool_stop(cpu_of(device)->pool);
}

static const struct option_spec options[] = {
    {"threads", "N", OPTION_COUNT, offsetof(struct cpu_device, threads),
     "default: one for each CPU that the process may use"},
    {"isa", "NAME", OPTION_TEXT, offsetof(struct cpu_device, wanted_isa),
     "default: the widest that this CPU has", .choices = isa_names},
};

const struct backend cpu_backend = {
    .options = options,
    .option_count = COUNT_OF(options),
    .size = sizeof(struct cpu_device),
    .open = open_cpu,
    .close = close_cpu,
};
