#include "collectives/program.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/program.h"
#include "collectives/lockstep.h"
#include "collectives/workload.h"
#include "harness/run_options.h"

enum { USUAL_TRACED_CALLS = 10, MOST_TRACED_KERNELS = 100000 };

/* The parser fills one block, in which the device's struct follows this. */
struct settings {
    struct team team;
    const char *name;
    char **argv;
    struct strings operands;
    struct problem problem;
    struct run_options run;
    struct tracing tracing;
    int ranks;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"shape", "LABEL", OPTION_TEXT, AT(problem.shape),
     "such as N640_K1024_M1880, for (N by K) (K by M); mul has no M"},
    {"kernels", "N", OPTION_COUNT, AT(problem.kernels),
     "kernels beside each all-reduce; default 30, or 6 for layer"},
    {"elements", "N", OPTION_COUNT, AT(problem.elements),
     "floats in each all-reduce; default 7000000, or 32000000 for layer, and fewer on the CPU"},
    {"ranks", "N", OPTION_COUNT, AT(ranks), "default: every visible GPU, or 2 on the CPU"},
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

static int run_program(struct arena *arena, void *block, struct error *err) {
    struct settings *settings = block;
    struct team *team = &settings->team;
    const struct workload *workload;
    if (workload_choose(arena, &settings->operands, &workload, err) ||
        workload_complete(workload, &settings->problem, err) || complete_tracing(settings, workload, err))
        return -1;
    if (settings->ranks > MOST_RANKS)
        return fail_input(err, "--ranks: %d is more than the limit of %d", settings->ranks, MOST_RANKS);
    struct profile profile = {.team = team};
    struct problem *state = arena_alloc(arena, workload->benchmark.state_size, 1);
    *state = settings->problem;
    state->profile = &profile;
    const struct lockstep run = {
        .team = team,
        .benchmark = &workload->benchmark,
        .state = state,
        .measured = workload->measured,
        .rule = run_options_rule(&settings->run),
        .seed = (uint64_t)settings->run.seed,
        .results = getenv("KERNLAP_RESULTS"),
        .check_only = settings->run.check,
        .profile = &profile,
        .tracing = settings->tracing,
    };
    if (team->backend->assemble(team, arena, settings->ranks, settings->argv, err))
        return -1;
    int status = run_rank(arena, &run, err);
    if (status < 0)
        abandon(settings, err);
    return status;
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
        .run = run_options_default,
    };
    struct option_list all = {0};
    option_list_add(&arena, &all, options, COUNT_OF(options), 0);
    option_list_add_run_options(&arena, &all, AT(run));
    option_list_add(&arena, &all, device->options, device->option_count, sizeof *settings);
    const struct command_spec command = {
        .name = name,
        .usage = "BENCHMARK [options]",
        .about = "Starts a rank on each device, checks a collective and the kernels round it, and times the "
                 "slowest\n"
                 "rank. Prints a table, and appends result lines to the file that $KERNLAP_RESULTS names.",
        .options = all.items,
        .option_count = all.count,
        .subcommands = workload_list(&arena),
    };
    int status = program_run(&command, argc, argv, settings, &settings->operands, run_program);
    arena_free(&arena);
    return status;
}
