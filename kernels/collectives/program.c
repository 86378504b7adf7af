#include "collectives/program.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/program.h"
#include "collectives/lockstep.h"
#include "collectives/workload.h"
#include "harness/run_options.h"
#include "ragged/ragged.h"

enum { USUAL_TRACED_CALLS = 10, MOST_TRACED_KERNELS = 100000 };

/* The parser fills one block, in which the device's struct follows this, and then the ragged sort's. */
struct settings {
    struct team team;
    const struct backend *device;
    const char *name;
    char **argv;
    struct strings operands;
    struct problem problem;
    struct run_options run;
    struct tracing tracing;
    int ranks;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec ranks_option = {"ranks", "N", OPTION_COUNT, AT(ranks),
                                                "default: every visible GPU, or 2 on the CPU"};
static const struct option_spec options[] = {
    {"shape", "LABEL", OPTION_TEXT, AT(problem.shape),
     "such as N640_K1024_M1880, for (N by K) (K by M); mul has no M"},
    {"kernels", "N", OPTION_COUNT, AT(problem.kernels),
     "kernels beside each all-reduce; default 30, or 6 for layer"},
    {"elements", "N", OPTION_COUNT, AT(problem.elements),
     "floats in each all-reduce; default 7000000, or 32000000 for layer, and fewer on the CPU"},
    {"traces", "DIR", OPTION_TEXT, AT(tracing.folder),
     "layer: where each rank leaves its trace; default $KERNLAP_FILES", .takes = TAKES_FOLDER},
    {"traced-calls", "N", OPTION_COUNT, AT(tracing.calls), "layer: calls in a trace; default 10"},
};

/* Closing anything, or a library's exit handler, could wait for ranks that are themselves waiting for this
 * one. */
static _Noreturn void abandon(const struct settings *settings, const struct error *err) {
    say("%s: rank %d: %s", settings->name, settings->team.rank, err->message);
    _exit((int)err->status);
}

static int run_rank(struct arena *arena, const struct backend *kind, const struct lockstep *run,
                    struct error *err) {
    const struct team *team = run->team;
    const struct team_backend *backend = team->backend;
    struct device *device = team->device;
    bool connected = team->size > 1;
    if (kind->open(device, arena, err) || (connected && backend->transport->connect(team, err)))
        return -1;
    pairs_set(arena, &device->params, "ranks", arena_printf(arena, "%d", team->size));
    device->setup = arena_printf(arena, "%s; over %s", device->setup, backend->transport->name());
    int status = lockstep_run(run, err);
    fflush(stdout);
    if (status < 0 || team_barrier(team, err) || (connected && backend->transport->disconnect(err)))
        return -1;
    kind->close(device);
    if (team_barrier(team, err) || backend->disband(err))
        return -1;
    /* Any other rank's status would end rank 0 early. */
    return team->rank == 0 ? status : EXIT_FINE;
}

static int complete_tracing(struct settings *settings, const struct workload *workload, struct error *err) {
    struct tracing *tracing = &settings->tracing;
    const char *files = getenv("KERNLAP_FILES");
    if (!workload->traced)
        return tracing->folder || tracing->calls
                   ? fail_input(err, "--%s is for layer, not %s", tracing->folder ? "traces" : "traced-calls",
                                workload->benchmark.name)
                   : 0;
    if (!tracing->folder && files && *files)
        tracing->folder = files;
    if (!tracing->calls)
        tracing->calls = USUAL_TRACED_CALLS;
    /* Each holds two of the device's events until the trace is written. */
    if (tracing->folder && (double)tracing->calls * settings->problem.kernels > MOST_TRACED_KERNELS)
        return fail_input(err, "--traced-calls times --kernels may be %d at most", MOST_TRACED_KERNELS);
    return 0;
}

/* `run` comes with what is the benchmark's own. */
static int run_team(struct arena *arena, struct settings *settings, struct lockstep run, struct error *err) {
    struct team *team = &settings->team;
    if (settings->ranks > MOST_RANKS)
        return fail_input(err, "--ranks: %d is more than the limit of %d", settings->ranks, MOST_RANKS);
    run.team = team;
    run.rule = run_options_rule(&settings->run);
    run.seed = (uint64_t)settings->run.seed;
    run.results = getenv("KERNLAP_RESULTS");
    run.check_only = settings->run.check;
    if (team->backend->assemble(team, arena, settings->ranks, settings->argv, err))
        return -1;
    int status = run_rank(arena, settings->device, &run, err);
    if (status < 0)
        abandon(settings, err);
    return status;
}

static int run_workload(struct arena *arena, void *block, struct error *err) {
    struct settings *settings = block;
    const struct benchmark *ragged_sort = settings->team.backend->ragged_sort;
    const struct workload *workload;
    if (workload_choose(arena, &settings->operands, ragged_sort, &workload, err) ||
        workload_complete(workload, &settings->problem, err) || complete_tracing(settings, workload, err))
        return -1;
    struct profile profile = {.team = &settings->team};
    struct problem *state = arena_alloc(arena, workload->benchmark.state_size, 1);
    *state = settings->problem;
    state->profile = &profile;
    const struct lockstep run = {
        .benchmark = &workload->benchmark,
        .state = state,
        .measured = workload->measured,
        .profile = &profile,
        .tracing = settings->tracing,
    };
    return run_team(arena, settings, run, err);
}

static int run_ragged_sort(struct arena *arena, void *block, struct error *err) {
    struct settings *settings = block;
    struct ragged *ragged = (void *)((char *)settings->team.device + settings->device->size);
    ragged->problem.team = &settings->team;
    const struct lockstep run = {
        .benchmark = settings->team.backend->ragged_sort, .state = ragged, .outcome = RAGGED_OUTCOME};
    return run_team(arena, settings, run, err);
}

static struct settings *make_settings(struct arena *arena, const char *name,
                                      const struct team_backend *backend, const struct backend *device,
                                      char **argv) {
    struct settings *settings =
        arena_alloc(arena, sizeof *settings + device->size + backend->ragged_sort->state_size, 1);
    *settings = (struct settings){
        .team = {.backend = backend, .device = (struct device *)(settings + 1)},
        .device = device,
        .name = name,
        .argv = argv,
        .problem = {.team = &settings->team},
        .run = run_options_default,
    };
    return settings;
}

/* The benchmark's own options, at `offset` in the block, and then those that all have. */
static struct option_list all_options(struct arena *arena, const struct settings *settings,
                                      const struct option_spec *own, size_t count, size_t offset) {
    struct option_list all = {0};
    option_list_add(arena, &all, own, count, offset);
    option_list_add(arena, &all, &ranks_option, 1, 0);
    option_list_add_run_options(arena, &all, AT(run));
    option_list_add(arena, &all, settings->device->options, settings->device->option_count, sizeof *settings);
    return all;
}

static int workload_command(struct arena *arena, struct settings *settings, int argc, char **argv) {
    const struct option_list all = all_options(arena, settings, options, COUNT_OF(options), 0);
    const struct command_spec command = {
        .name = settings->name,
        .usage = "BENCHMARK [options]",
        .about = "Starts a rank on each device, checks a collective and the kernels round it, and times the "
                 "slowest\n"
                 "rank. Prints a table, and appends result lines to the file that $KERNLAP_RESULTS names.",
        .options = all.items,
        .option_count = all.count,
        .notes = "ragged-sort has other options, and its own --help.",
        .subcommands = workload_list(arena, settings->team.backend->ragged_sort),
    };
    return program_run(&command, argc, argv, settings, &settings->operands, run_workload);
}

static int ragged_sort_command(struct arena *arena, struct settings *settings, int argc, char **argv) {
    const struct benchmark *benchmark = settings->team.backend->ragged_sort;
    const struct option_list all = all_options(arena, settings, benchmark->options, benchmark->option_count,
                                               sizeof *settings + settings->device->size);
    const struct command_spec command = {
        .name = arena_printf(arena, "%s %s", settings->name, benchmark->name),
        .usage = benchmark->usage,
        .about = benchmark->summary,
        .options = all.items,
        .option_count = all.count,
        .notes = benchmark->notes,
    };
    return program_run(&command, argc - 1, argv + 1, settings, NULL, run_ragged_sort);
}

int collectives_main(const char *name, const struct team_backend *backend, int argc, char **argv) {
    struct arena arena = {0};
    bool sorts = argc > 1 && text_equal(argv[1], backend->ragged_sort->name);
    struct settings *settings =
        make_settings(&arena, name, backend, sorts ? backend->ragged_device : backend->device, argv);
    int status = (sorts ? ragged_sort_command : workload_command)(&arena, settings, argc, argv);
    arena_free(&arena);
    return status;
}
