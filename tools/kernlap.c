#include "cli/subcommands.h"

static const struct command_spec overview = {
    "kernlap",
    "COMMAND [options]",
    "Measures a project's benchmarks, keeps their history, and says when they get slower.",
    NULL,
    0,
    "To start, in the top folder of your checkout:\n"
    "  kernlap init -- python bench.py\n\n"
    "To ask only whether your changes are slower than the default branch:\n"
    "  kernlap diff -- python bench.py",
};

int main(int argc, char **argv) {
    const struct subcommand subcommands[] = {init_subcommand,    run_subcommand,   diff_subcommand,
                                             bisect_subcommand,  show_subcommand,  tell_subcommand,
                                             discard_subcommand, retire_subcommand};
    return program_dispatch(&overview, subcommands, COUNT_OF(subcommands), argc, argv);
}
