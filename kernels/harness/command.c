#include "harness/command.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/program.h"
#include "harness/driver.h"
#include "harness/run_options.h"

/* The parser fills one block. This struct starts it, and the benchmark's and the back end's follow. */
struct settings {
    const struct benchmark *benchmark;
    const struct backend *backend;
    void *state;
    struct device *device;
    struct run_options run;
    const char *load, *save;
};

static const struct option_spec harness_options[] = {
    {"load", "DIR", OPTION_TEXT, offsetof(struct settings, load), "make one call, on the .npy inputs in DIR",
     .takes = TAKES_FOLDER},
    {"save", "DIR", OPTION_TEXT, offsetof(struct settings, save),
     "make one call, and save its outputs and any generated inputs", .takes = TAKES_FOLDER},
};

static int run_benchmark(struct arena *arena, void *block, struct error *err) {
    const struct settings *settings = block;
    const struct run run = {
        .benchmark = settings->benchmark,
        .state = settings->state,
        .device = settings->device,
        .rule = run_options_rule(&settings->run),
        .seed = (uint64_t)settings->run.seed,
        .results = getenv("KERNLAP_RESULTS"),
        .check_only = settings->run.check,
        .load = settings->load,
        .save = settings->save,
    };
    if (settings->backend->open(settings->device, arena, err))
        return -1;
    int status = driver_run(arena, &run, err);
    settings->backend->close(settings->device);
    return status;
}

static size_t aligned(size_t size) {
    return (size + alignof(double) - 1) / alignof(double) * alignof(double);
}

static int benchmark_command(struct arena *arena, const struct benchmark_program *program,
                             const struct benchmark *benchmark, int argc, char **argv) {
    const struct backend *backend = program->backend;
    size_t state_offset = aligned(sizeof(struct settings));
    size_t device_offset = state_offset + aligned(benchmark->state_size);
    struct settings *settings = arena_alloc(arena, device_offset + backend->size, 1);
    *settings = (struct settings){
        .benchmark = benchmark,
        .backend = backend,
        .state = (char *)settings + state_offset,
        .device = (void *)((char *)settings + device_offset),
        .run = run_options_default,
    };
    struct option_list options = {0};
    option_list_add(arena, &options, benchmark->options, benchmark->option_count, state_offset);
    option_list_add(arena, &options, backend->options, backend->option_count, device_offset);
    option_list_add_run_options(arena, &options, offsetof(struct settings, run));
    option_list_add(arena, &options, harness_options, COUNT_OF(harness_options), 0);
    const struct command_spec command = {
        .name = arena_printf(arena, "%s %s", program->name, benchmark->name),
        .usage = benchmark->usage,
        .about = benchmark->summary,
        .options = options.items,
        .option_count = options.count,
        .notes = benchmark->notes,
    };
    return program_run(&command, argc, argv, settings, NULL, run_benchmark);
}

struct choice {
    struct strings names;
    const char *given; /* NULL if the first word is absent or an option */
};

static int refuse_choice(struct arena *arena, void *context, struct error *err) {
    const struct choice *choice = context;
    if (!choice->given)
        return fail_input(err, "name a benchmark first: %s", strings_join(arena, &choice->names, ", "));
    return fail_input(err, "unknown benchmark \"%s\"%s", choice->given,
                      text_suggest(arena, choice->given, &choice->names));
}

/* With no benchmark named, there is only --help, --version or an error to give. */
static int bare_command(struct arena *arena, const struct benchmark_program *program, int argc, char **argv) {
    const char *first = argc > 1 ? argv[1] : "-";
    struct choice choice = {.given = *first == '-' ? NULL : first};
    struct subcommand_list benchmarks = {.heading = "Benchmarks, each with its own --help"};
    for (size_t i = 0; i < program->benchmark_count; i++) {
        const struct benchmark *benchmark = program->benchmarks[i];
        LIST_PUSH(arena, &choice.names, benchmark->name);
        LIST_PUSH(arena, &benchmarks, (struct pair){benchmark->name, benchmark->summary});
    }
    const struct command_spec command = {
        .name = program->name,
        .usage = "BENCHMARK [options]",
        .about =
            "Checks a kernel against a reference and times it. Prints a table, and appends result lines to\n"
            "the file that $KERNLAP_RESULTS names.",
        .subcommands = benchmarks,
    };
    return program_run(&command, option_is_question(first) ? 2 : 1, argv, &choice, NULL, refuse_choice);
}

int benchmark_main(const struct benchmark_program *program, int argc, char **argv) {
    const struct benchmark *chosen = NULL;
    for (size_t i = 0; i < program->benchmark_count && argc > 1; i++)
        if (text_equal(argv[1], program->benchmarks[i]->name))
            chosen = program->benchmarks[i];
    struct arena arena = {0};
    int status = chosen ? benchmark_command(&arena, program, chosen, argc - 1, argv + 1)
                        : bare_command(&arena, program, argc, argv);
    arena_free(&arena);
    return status;
}
