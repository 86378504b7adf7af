#include "run/shift.h"

#include "base/clock.h"
#include "base/quantity.h"

bool shift_must_stop(struct shift *shift) {
    if (!shift->stopped && signals_arrived(shift->signals))
        shift->stopped = arena_printf(shift->arena, "the job was cancelled by %s", shift->signals->received);
    if (!shift->stopped && clock_seconds() >= shift->deadline) {
        shift->stopped = arena_printf(shift->arena, "the shard reached its deadline of %s",
                                      duration_text(shift->arena, shift->job.deadline_seconds));
        shift->out_of_time = true;
    }
    return shift->stopped != NULL;
}

const char *shift_file_stem(struct shift *shift, struct arena *arena, const char *label) {
    return arena_printf(arena, "%03zu-%s", ++shift->files_named, text_slug(arena, label, 100));
}

int shift_end_step(struct shift *shift, struct arena *arena, struct step *step, const char *label,
                   struct error *err) {
    int result = step_end(arena, step, shift->signals, err);
    if (step->stubborn && !shift_must_stop(shift))
        shift->stopped =
            arena_printf(shift->arena, "a process of %s cannot be killed, and may hold the device", label);
    return result;
}
