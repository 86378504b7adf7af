#include "harness/run_options.h"

const struct run_options run_options_default = {.max_time = 0.5, .precision = {.value = 0.01}, .seed = 1};

#define AT(member) offsetof(struct run_options, member)
static const struct option_spec specs[] = {
    {"max-time", "DURATION", OPTION_DURATION, AT(max_time),
     "stop sampling a row after this long; default 500ms"},
    {"precision", "PERCENT", OPTION_PERCENT, AT(precision),
     "stop sooner once the median is known this closely; default 1%"},
    {"seed", "N", OPTION_COUNT, AT(seed), "for the inputs; default 1"},
    {"check", NULL, OPTION_FLAG, AT(check), "check each row once, and time nothing"},
};

struct sampling_rule run_options_rule(const struct run_options *options) {
    return sampling_rule_for(options->max_time, options->precision.value);
}

void option_list_add(struct arena *arena, struct option_list *list, const struct option_spec *options,
                     size_t count, size_t offset) {
    for (size_t i = 0; i < count; i++) {
        LIST_PUSH(arena, list, options[i]);
        list->items[list->count - 1].offset += offset;
    }
}

void option_list_add_run_options(struct arena *arena, struct option_list *list, size_t offset) {
    option_list_add(arena, list, specs, COUNT_OF(specs), offset);
}
