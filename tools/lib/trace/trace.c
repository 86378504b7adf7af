#include "trace/trace.h"

#include <math.h>

#include "trace/collector.h"

const char *const kernel_class_names[CLASS_COUNT] = {"matmul", "matmul_by_name", "other_operator",
                                                     "collective", "unclassified"};

/* Only a trace's end shows that it has no device work, and a pipe cannot be read twice. */
struct readings {
    struct collector on_device, on_host;
    struct host_work host_work;
    bool may_be_on_host;
};

static void take_in_both(void *context, const struct trace_event *event) {
    struct readings *readings = context;
    collector_take(&readings->on_device, event);
    readings->may_be_on_host &= !readings->on_device.has_device_work;
    if (readings->may_be_on_host)
        host_work_take(&readings->host_work, event);
}

static int join_on_host(struct arena *arena, struct trace *trace, struct collector *collector,
                        struct error *err) {
    collector->trace->header = trace->header;
    if (collector_join(arena, collector, err))
        return -1;
    *trace = *collector->trace;
    /* Operators nest, so their own durations would not add up. */
    trace->class_us[CLASS_OTHER_OPERATOR] =
        fmax(0, trace->timeline.us[TIME_COMPUTE] - trace->class_us[CLASS_MATMUL]);
    return 0;
}

int trace_analyse(struct arena *arena, struct trace *trace, const char *path, bool may_be_on_host,
                  struct error *err) {
    struct trace on_host = {.path = path, .on_host = true};
    *trace = (struct trace){.path = path};
    struct readings readings = {.host_work = {collector_take, &readings.on_host, 0},
                                .may_be_on_host = may_be_on_host};
    collector_open(&readings.on_device, trace);
    collector_open(&readings.on_host, &on_host);
    int result = events_read(path, &trace->header, take_in_both, &readings, err);
    if (result == 0)
        result = readings.may_be_on_host && readings.on_host.has_device_work
                     ? join_on_host(arena, trace, &readings.on_host, err)
                     : collector_join(arena, &readings.on_device, err);
    collector_close(&readings.on_device);
    collector_close(&readings.on_host);
    return result;
}

const char *trace_method(const struct trace *trace) {
    if (trace->class_kernels[CLASS_MATMUL])
        return trace->class_kernels[CLASS_MATMUL_BY_NAME] ? "mixed" : "operator";
    return trace->class_kernels[CLASS_MATMUL_BY_NAME] ? "name" : "none";
}
