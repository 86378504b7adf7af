#include "harness/verdict.h"

#include <math.h>

double difference_relative(const struct difference *difference) {
    return sqrt(difference->squared_error) / fmax(sqrt(difference->squared_reference), 1e-8);
}

void verdict_check_difference(struct verdict *verdict, const char *name, const struct difference *difference,
                              double tolerance) {
    double error = difference_relative(difference);
    verdict->worst_error = fmax(verdict->worst_error, isnan(error) ? INFINITY : error);
    if (!(error < tolerance))
        LIST_PUSH(verdict->arena, &verdict->faults,
                  arena_printf(verdict->arena, "%s has relative error %.3g (tolerance %.3g)", name, error,
                               tolerance));
}

void verdict_check_finite(struct verdict *verdict, const struct tensor *tensor) {
    size_t index = tensor_first_nonfinite(tensor);
    if (index == tensor->count)
        return;
    const char *fault = isnan(((const float *)tensor->host)[index]) ? "is NaN" : "is infinite";
    if (tensor_is_poison(tensor, index))
        fault = "was never written";
    LIST_PUSH(verdict->arena, &verdict->faults,
              arena_printf(verdict->arena, "%s %s", tensor_place(verdict->arena, tensor, index), fault));
}

void verdict_check_padding(struct verdict *verdict, const struct tensor *output) {
    size_t index = output->count - output->padding;
    while (index < output->count && tensor_is_poison(output, index))
        index++;
    if (index < output->count)
        LIST_PUSH(verdict->arena, &verdict->faults,
                  arena_printf(verdict->arena, "%s is padding, but was written",
                               tensor_place(verdict->arena, output, index)));
}

void verdict_check_guards(struct verdict *verdict, const struct tensor *tensor) {
    const char *side = tensor_broken_guard(tensor);
    if (side)
        LIST_PUSH(verdict->arena, &verdict->faults,
                  arena_printf(verdict->arena, "the memory %s %s was overwritten", side, tensor->name));
}

const char *verdict_reason(const struct verdict *verdict) {
    return verdict->faults.count ? strings_join(verdict->arena, &verdict->faults, "; ") : NULL;
}
