#include "formats/row_filter.h"

bool row_filter_given(const struct row_filter *filter) {
    return filter->suite || filter->platform || filter->node || filter->run || filter->as_suite ||
           filter->as_platform;
}

static int move(struct arena *arena, const char *what, const char **place, const char *name,
                const char **first, struct error *err) {
    if (!name)
        return 0;
    *first = *first ? *first : arena_copy(arena, *place);
    if (*place && !text_equal(*place, *first))
        return fail_input(err, "--as-%s would mix \"%s\" with \"%s\"; choose one with --%s", what, *first,
                          *place, what);
    *place = name;
    return 0;
}

int row_filter_apply(const struct row_filter *filter, struct filter_state *state, struct row *row,
                     const struct run_info *run, struct error *err) {
    const struct {
        const char *what, *wanted, *found;
    } tests[] = {{"suite", filter->suite, row->suite},
                 {"platform", filter->platform, row->platform},
                 {"node", filter->node, row->node},
                 {"run", filter->run, run->id}};
    state->offered++;
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        if (!tests[i].wanted || text_equal(tests[i].wanted, tests[i].found))
            continue;
        if (!state->example)
            state->example = tests[i].found
                                 ? arena_printf(state->arena, "the %s \"%s\"", tests[i].what, tests[i].found)
                                 : arena_printf(state->arena, "no %s", tests[i].what);
        return 0;
    }
    state->taken++;
    if (move(state->arena, "suite", &row->suite, filter->as_suite, &state->suite, err) ||
        move(state->arena, "platform", &row->platform, filter->as_platform, &state->platform, err))
        return -1;
    return 1;
}

int row_filter_finish(const struct filter_state *state, struct error *err) {
    if (state->offered && !state->taken)
        return fail_input(err, "--suite, --platform, --node and --run leave no row; the first has %s",
                          state->example);
    return 0;
}
