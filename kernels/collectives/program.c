#include "collectives/program.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program.h"
#include "base/quantity.h"
#include "collectives/lockstep.h"
#include "collectives/workload.h"

enum { KERNELS = 30, ELEMENTS = 7000000, SMALL_ELEMENTS = 700000 };

static const struct workload *const workloads[] = {&mul_beside_all_reduce, &matmul_beside_all_reduce,
                                                   &sharded_with_all_reduce, &sharded_with_all_gather};

/* The parser fills one block, in which the device's struct follows this. */
struct settings {
    struct team team;
    const char *name;
    char **argv;
    struct strings operands;
    struct problem problem;
    int ranks, seed;
    double max_time;
    const char *precision;
    bool check;
};

static const struct option_spec options[] = {
    {"shape", "LABEL", OPTION_TEXT, offsetof(struct settings, problem.shape),
     "such as N640_K1024_M1880, for (N by K) (K by M); mul has no M"},
    {"kernels", "N", OPTION_COUNT, offsetof(struct settings, problem.kernels),
     "mul and matmul: kernels beside each all-reduce; default 30"},
    {"elements", "N", OPTION_COUNT, offsetof(struct settings, problem.elements),
     "mul and matmul: floats in the all-reduce; default 7000000, and a tenth of that on the CPU"},
    {"ranks", "N", OPTION_COUNT, offsetof(struct settings, ranks),
     "default: every visible GPU, or 2 on the CPU"},
    {"max-time", "DURATION", OPTION_DURATION, offsetof(struct settings, max_time),
     "stop sampling a row after this long; default 500ms"},
    {"precision", "PERCENT", OPTION_TEXT, offsetof(struct settings, precision),
     "stop sooner once the median is known this closely; default 1%"},
    {"seed", "N", OPTION_COUNT, offsetof(struct settings, seed), "for the inputs; default 1"},
    {"check", NULL, OPTION_FLAG, offsetof(struct settings, check), "check each row once, and time nothing"},
};

static int choose_workload(struct arena *arena, const struct strings *words, const struct workload **chosen,
                           struct error *err) {
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        LIST_PUSH(arena, &names, workloads[i]->benchmark.name);
        *chosen = workloads[i];
        if (words->count == 1 && text_equal(words->items[0], names.items[i]))
            return 0;
    }
    if (words->count != 1)
        return fail_input(err, "name one benchmark: %s", strings_join(arena, &names, ", "));
    return fail_input(err, "unknown benchmark \"%s\"%s", words->items[0],
                      text_suggest(arena, words->items[0], &names));
}

static int parse_shape(struct arena *arena, struct problem *problem, const char *example, struct error *err) {
    const char *letters = strchr(example, 'M') ? "NKM" : "NK";
    int *sizes[] = {&problem->n, &problem->k, &problem->m};
    char *rest = arena_copy(arena, problem->shape);
    for (size_t i = 0; letters[i]; i++) {
        const char *word = strsep(&rest, "_");
        if (!word || *word != letters[i] || (rest && !letters[i + 1]))
            return fail_input(err, "--shape: \"%s\" is not of the form %s", problem->shape, example);
        if (count_parse(sizes[i], word + 1, 1, INT_MAX, err))
            return fail_within(err, "--shape %s: %c", problem->shape, letters[i]);
    }
    return 0;
}

static int complete_problem(struct arena *arena, struct problem *problem, const struct workload *workload,
                            struct error *err) {
    bool small = problem->team->backend->small_sizes;
    if (!workload->overlaps && (problem->kernels || problem->elements))
        return fail_input(err, "--%s is for mul and matmul, not %s",
                          problem->kernels ? "kernels" : "elements", workload->benchmark.name);
    if (!problem->shape)
        problem->shape = small ? workload->small_shape : workload->shape;
    if (!problem->kernels)
        problem->kernels = KERNELS;
    if (!problem->elements)
        problem->elements = small ? SMALL_ELEMENTS : ELEMENTS;
    return parse_shape(arena, problem, workload->shape, err);
}

/* Closing anything, or a library's exit handler, could wait for ranks that are themselves waiting for this
 * one. */
static _Noreturn void abandon(const struct settings *settings, const struct error *err) {
    say("%s: rank %d: %s", settings->name, settings->team.rank, err->message);
    _exit((int)err->status);
}

static int run_rank(struct arena *arena, const struct lockstep *run, struct error *err) {
    const struct team *team = run->team;
    const struct team_backend *backend = team->backend;
    struct device *device = team->device;
    bool connected = team->size > 1;
    if (backend->device->open(device, arena, err) || (connected && backend->transport->connect(team, err)))
        return -1;
    pairs_set(arena, &device->params, "ranks", arena_printf(arena, "%d", team->size));
    device->setup = arena_printf(arena, "%s; over %s", device->setup, backend->transport->name());
    int status = lockstep_run(run, err);
    fflush(stdout);
    if (status < 0 || team_barrier(team, err) || (connected && backend->transport->disconnect(err)))
        return -1;
    backend->device->close(device);
    if (team_barrier(team, err) || backend->disband(err))
        return -1;
    /* Any other rank's status would end rank 0 early. */
    return team->rank == 0 ? status : EXIT_FINE;
}

static int run_program(struct arena *arena, void *block, struct error *err) {
    struct settings *settings = block;
    struct team *team = &settings->team;
    const struct workload *workload;
    double precision;
    if (choose_workload(arena, &settings->operands, &workload, err) ||
        complete_problem(arena, &settings->problem, workload, err))
        return -1;
    if (percent_parse(&precision, settings->precision, err))
        return fail_within(err, "--precision");
    if (settings->ranks > MOST_RANKS)
        return fail_input(err, "--ranks: %d is more than the limit of %d", settings->ranks, MOST_RANKS);
    struct problem *state = arena_alloc(arena, workload->benchmark.state_size, 1);
    *state = settings->problem;
    const struct lockstep run = {
        .team = team,
        .benchmark = &workload->benchmark,
        .state = state,
        .measured = workload->measured,
        .rule = sampling_rule_for(settings->max_time, precision),
        .seed = (uint64_t)settings->seed,
        .results = getenv("KERNLAP_RESULTS"),
        .check_only = settings->check,
    };
    if (team->backend->assemble(team, arena, settings->ranks, settings->argv, err))
        return -1;
    int status = run_rank(arena, &run, err);
    if (status < 0)
        abandon(settings, err);
    return status;
}

static const char *list_workloads(struct arena *arena) {
    struct text notes = {.arena = arena};
    text_add(&notes, "Benchmarks:");
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        text_add(&notes, arena_printf(arena, "\n  %-23s %s", workloads[i]->benchmark.name,
                                      workloads[i]->benchmark.summary));
    return text_string(&notes);
}

int collectives_main(const char *name, const struct team_backend *backend, int argc, char **argv) {
    struct arena arena = {0};
    const struct backend *device = backend->device;
    struct settings *settings = arena_alloc(&arena, sizeof *settings + device->size, 1);
    *settings = (struct settings){
        .team = {.backend = backend, .device = (struct device *)(settings + 1)},
        .name = name,
        .argv = argv,
        .problem = {.team = &settings->team},
        .seed = 1,
        .max_time = 0.5,
        .precision = "1%",
    };
    size_t option_count = COUNT_OF(options) + device->option_count;
    struct option_spec *all_options = ARENA_ARRAY(&arena, struct option_spec, option_count);
    memcpy(all_options, options, sizeof options);
    for (size_t i = 0; i < device->option_count; i++) {
        all_options[COUNT_OF(options) + i] = device->options[i];
        all_options[COUNT_OF(options) + i].offset += sizeof *settings;
    }
    const struct command_spec command = {
        .name = name,
        .usage = "BENCHMARK [options]",
        .about = "Starts a rank on each device, checks a collective and the kernels round it, and times the "
                 "slowest\n"
                 "rank. Prints a table, and appends result lines to the file that $KERNLAP_RESULTS names.",
        .options = all_options,
        .option_count = option_count,
        .notes = list_workloads(&arena),
    };
    int status = program_run(&command, argc, argv, settings, &settings->operands, run_program);
    arena_free(&arena);
    return status;
}
