#include "collectives/workload.h"

#include <limits.h>
#include <string.h>

#include "harness/label.h"

static const struct workload *const workloads[] = {&mul_beside_all_reduce, &matmul_beside_all_reduce,
                                                   &layer_beside_all_reduces, &sharded_with_all_reduce,
                                                   &sharded_with_all_gather};

int workload_choose(struct arena *arena, const struct strings *words, const struct benchmark *other,
                    const struct workload **chosen, struct error *err) {
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        LIST_PUSH(arena, &names, workloads[i]->benchmark.name);
        *chosen = workloads[i];
        if (words->count == 1 && text_equal(words->items[0], names.items[i]))
            return 0;
    }
    if (strings_contain(words, other->name))
        return fail_input(err, "%s must come first, before its options", other->name);
    LIST_PUSH(arena, &names, other->name);
    if (words->count != 1)
        return fail_input(err, "name one benchmark: %s", strings_join(arena, &names, ", "));
    return fail_input(err, "unknown benchmark \"%s\"%s", words->items[0],
                      text_suggest(arena, words->items[0], &names));
}

static int parse_shape(struct problem *problem, const char *example, struct error *err) {
    const char *rest = problem->shape;
    if (label_take_number(&rest, "N", &problem->n, 1, INT_MAX, err) ||
        label_take_number(&rest, "_K", &problem->k, 1, INT_MAX, err) ||
        (strchr(example, 'M') && label_take_number(&rest, "_M", &problem->m, 1, INT_MAX, err)) ||
        label_end(rest, err))
        return fail_within(err, "--shape: \"%s\" is not of the form %s", problem->shape, example);
    return 0;
}

int workload_complete(const struct workload *workload, struct problem *problem, struct error *err) {
    const struct default_sizes *usual =
        problem->team->backend->small_sizes ? &workload->small_sizes : &workload->sizes;
    if (!usual->kernels && (problem->kernels || problem->elements))
        return fail_input(err, "--%s is for mul, matmul and layer, not %s",
                          problem->kernels ? "kernels" : "elements", workload->benchmark.name);
    if (!problem->shape)
        problem->shape = usual->shape;
    if (!problem->kernels)
        problem->kernels = usual->kernels;
    if (!problem->elements)
        problem->elements = usual->elements;
    return parse_shape(problem, workload->sizes.shape, err);
}

struct subcommand_list workload_list(struct arena *arena, const struct benchmark *other) {
    struct subcommand_list list = {.heading = "Benchmarks"};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        LIST_PUSH(arena, &list, (struct pair){workloads[i]->benchmark.name, workloads[i]->benchmark.summary});
    LIST_PUSH(arena, &list, (struct pair){other->name, other->summary});
    return list;
}
