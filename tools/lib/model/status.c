#include "model/status.h"

#include "base/text.h"

const char *const status_names[] = {"ok",      "incorrect", "skipped", "failed",  "crashed",
                                    "timeout", "cancelled", "not-run", "missing", NULL};

bool status_is_fine(enum status status) {
    return status == STATUS_OK || status == STATUS_SKIPPED;
}

int status_severity(enum status status) {
    return status == STATUS_SKIPPED ? 0 : status == STATUS_OK ? 1 : status == STATUS_INCORRECT ? 3 : 2;
}

const char *status_tally(struct arena *arena, const size_t counts[STATUS_COUNT]) {
    struct strings parts = {0};
    for (int status = 0; status < STATUS_COUNT; status++)
        if (counts[status])
            LIST_PUSH(arena, &parts, arena_printf(arena, "%zu %s", counts[status], status_names[status]));
    return parts.count ? strings_join(arena, &parts, ", ") : "none";
}
