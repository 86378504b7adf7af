#include "formats/helion_metrics.h"

#include "base/text.h"

const struct helion_metric helion_metrics[HELION_METRICS] = {
    [HELION_LATENCY] = {"helion_latency_ms", "time", "ms", BETTER_LOWER},
    [HELION_SPEEDUP] = {"helion_speedup", "speedup", "x", BETTER_HIGHER},
    [HELION_ACCURACY] = {"helion_accuracy", "accuracy", "", BETTER_HIGHER},
    [HELION_COMPILE_TIME] = {"helion_compile_time_s", "compile_time", "s", BETTER_LOWER},
};

struct helion_metric helion_metric_named(const char *theirs) {
    static const struct helion_metric endings[] = {{"_ms", NULL, "ms", BETTER_LOWER},
                                                   {"_time_s", NULL, "s", BETTER_LOWER},
                                                   {"_speedup", NULL, "x", BETTER_HIGHER},
                                                   {"_accuracy", NULL, "", BETTER_HIGHER}};
    for (size_t i = 0; i < HELION_METRICS; i++)
        if (text_equal(theirs, helion_metrics[i].theirs))
            return helion_metrics[i];
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(theirs, endings[i].theirs))
            return (struct helion_metric){theirs, theirs, endings[i].unit, endings[i].better};
    return (struct helion_metric){theirs, theirs, "", BETTER_UNKNOWN};
}
