/* What every command does round its own work: options, messages, and the exit status. */
#ifndef KERNLAP_BASE_PROGRAM_H
#define KERNLAP_BASE_PROGRAM_H

#include "base/options.h"

/* Returns an exit status, or -1 with `err` set. */
typedef int program_body(struct arena *arena, void *settings, struct error *err);

/* Parses the options into `settings` and `operands`, runs `body`, and prints its error. Output that could not
 * be written makes the status EXIT_INFRASTRUCTURE. SIGXFSZ is ignored, so that a size limit is such an error.
 */
int program_run(const struct command_spec *command, int argc, char **argv, void *settings,
                struct strings *operands, program_body *body);

struct subcommand {
    /* Its name is like "kernlap run", and the first line of its `about` is its summary. */
    const struct command_spec *spec;
    /* It gets the arguments from its own name on, and calls program_run. */
    int (*main)(int argc, char **argv);
};

/* Runs the subcommand that the first argument names, and returns the exit status. With no argument, or with
 * `help`, it prints the overview and lists the subcommands. `help SUB` is `SUB --help`. */
int program_dispatch(const struct command_spec *overview, const struct subcommand *subcommands, size_t count,
                     int argc, char **argv);

/* One line on standard error, made safe by text_printable. */
void say(const char *format, ...) PRINTF_LIKE(1);

/* From now on `say` drops a line rather than wait for a reader that has stopped reading. */
void say_without_waiting(void);
void say_warnings(const struct strings *warnings);

#endif
