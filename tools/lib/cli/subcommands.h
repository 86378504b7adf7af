/* The subcommands of `kernlap`. Each is an option table, and a call of the flow that the small tools share.
 */
#ifndef KERNLAP_CLI_SUBCOMMANDS_H
#define KERNLAP_CLI_SUBCOMMANDS_H

#include "base/program.h"
#include "gate/comparison.h"
#include "report/table.h"

extern const struct subcommand init_subcommand, run_subcommand, diff_subcommand, bisect_subcommand,
    show_subcommand, tell_subcommand, discard_subcommand, retire_subcommand;

/* Takes the words after "--" off the arguments, and returns them. */
struct strings split_off_command(int *argc, char **argv);

/* Rows for the option table of a subcommand that gives a verdict. `at` is the offset of its
 * comparison_request. */
/* clang-format off */
#define GATE_OPTION(at, name, value_name, kind, member, ...) \
    {name, value_name, OPTION_##kind, (at) + offsetof(struct comparison_request, member), __VA_ARGS__}
#define GATE_OPTIONS(at) \
    GATE_OPTION(at, "threshold", "3%", PERCENT, policy.threshold, "the change that counts, where the suite sets none"), \
    GATE_OPTION(at, "metrics", "A,B", NAMES, policy.metrics, "gate these, and not each row's first"), \
    GATE_OPTION(at, "waivers", "FILE", TEXT, waivers, "accepted verdicts (default: " DEFAULT_WAIVERS ")", .takes = TAKES_FILE), \
    GATE_OPTION(at, "strict", NULL, FLAG, strict, "also fail on what noise leaves undecided")
/* clang-format on */

#define DEFAULT_STORE_HELP "a path or a git URL (default: the one that kernlap run uses)"

#define STORE_STATUSES "Exit status: 0 fine, 2 bad input, 3 a disk or store fault."
#define VERDICT_STATUSES                                                                                     \
    "Exit status: 0 nothing fails, 1 something does or nothing was compared, 2 bad input,\n"                 \
    "3 a disk or store fault."

#endif
