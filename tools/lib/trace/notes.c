/* The sentences that go with a trace's figures. None holds any of the trace's own text. */
#include "trace/trace.h"

static const char *damage_note(struct arena *arena, const struct stream_damage *damage) {
    struct strings remedies = {0};
    if (damage->mended_events)
        LIST_PUSH(arena, &remedies,
                  arena_printf(arena, "%zu event%s repaired", damage->mended_events,
                               damage->mended_events == 1 ? " was" : "s were"));
    if (damage->skips)
        LIST_PUSH(arena, &remedies,
                  arena_printf(arena, "%zu malformed part%s passed over (%zu bytes)", damage->skips,
                               damage->skips == 1 ? " was" : "s were", damage->skipped_bytes));
    return arena_printf(arena, "the JSON is not valid, first at line %zu: %s", damage->first_line,
                        strings_join(arena, &remedies, ", and "));
}

struct strings trace_losses(struct arena *arena, const struct trace *trace) {
    const struct trace_header *header = &trace->header;
    struct strings losses = {0};
    if (header->damage.first_line)
        LIST_PUSH(arena, &losses, damage_note(arena, &header->damage));
    if (header->untimed_events)
        LIST_PUSH(arena, &losses,
                  arena_printf(arena, "%zu event%s without a usable \"ts\" and \"dur\" did not count",
                               header->untimed_events, plural(header->untimed_events)));
    if (trace->unstamped_events)
        LIST_PUSH(
            arena, &losses,
            arena_printf(arena,
                         "%zu device event%s at time zero did not count, as the profiler had no timestamp",
                         trace->unstamped_events, plural(trace->unstamped_events)));
    if (trace->launches_without_kernel)
        LIST_PUSH(arena, &losses,
                  arena_printf(arena,
                               "%zu of %zu launches %s no kernel in the trace; the profiler dropped kernels, "
                               "or they were only captured into a graph",
                               trace->launches_without_kernel, trace->launches,
                               trace->launches_without_kernel == 1 ? "has" : "have"));
    return losses;
}

static bool lacks_shapes(const struct trace *trace) {
    EACH (matmul, &trace->matmuls)
        if (!matmul->by_name && !matmul->shape.sized && !matmul->shape.inputs)
            return true;
    return false;
}

struct strings trace_caveats(struct arena *arena, const struct trace *trace) {
    struct strings caveats = trace_losses(arena, trace);
    if (!trace->device_events)
        LIST_PUSH(arena, &caveats,
                  "no device work was recorded; profile with ProfilerActivity.CUDA, or give --cpu for a run "
                  "on the CPU");
    if (trace->on_host)
        LIST_PUSH(arena, &caveats,
                  "no device work was recorded, so these are the operators' own times on the CPU");
    if (lacks_shapes(trace))
        LIST_PUSH(arena, &caveats,
                  "calls without shapes are grouped by kernel, so a range may span several shapes; "
                  "profile with record_shapes=True");
    if (trace->class_kernels[CLASS_MATMUL_BY_NAME])
        LIST_PUSH(
            arena, &caveats,
            "some kernels were taken for matmuls by their names alone, so a range may span several shapes");
    if (trace->several_devices)
        LIST_PUSH(arena, &caveats, "the timeline is the union of several devices");
    return caveats;
}
