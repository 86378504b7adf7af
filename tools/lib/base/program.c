#include "base/program.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 500 };

static bool impatient, reader_stalled;

void say_without_waiting(void) {
    impatient = true;
}

void say(const char *format, ...) {
    if (impatient) {
        struct pollfd reader = {STDERR_FILENO, POLLOUT, 0};
        reader_stalled = poll(&reader, 1, reader_stalled ? 0 : PATIENCE_MILLISECONDS) == 0;
        if (reader_stalled)
            return;
    }
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    struct arena scratch = {0};
    fprintf(stderr, "%s\n", text_printable(&scratch, line));
    arena_free(&scratch);
}

void say_warnings(const struct strings *warnings) {
    EACH (warning, warnings)
        say("warning: %s", *warning);
}

int program_run(const struct command_spec *command, int argc, char **argv, void *settings,
                struct strings *operands, program_body *body) {
    struct arena arena = {0};
    struct error err = {0};
    signal(SIGXFSZ, SIG_IGN);
    int status = options_parse(&arena, command, argc, argv, settings, operands, &err);
    if (status == OPTIONS_ANSWERED)
        status = EXIT_FINE;
    else if (status == 0)
        status = body(&arena, settings, &err);
    if ((fflush(stdout) || ferror(stdout)) && status >= 0)
        status = fail_system(&err, "cannot write to standard output: %s", strerror(errno));
    if (status < 0) {
        say("%s: %s", command->name, err.message);
        status = (int)err.status;
    }
    arena_free(&arena);
    return status;
}

/* The word after the program's name: "run" for "kernlap run". */
static const char *subcommand_word(const struct subcommand *subcommand) {
    const char *space = strrchr(subcommand->spec->name, ' ');
    return space ? space + 1 : subcommand->spec->name;
}

struct unknown_subcommand {
    const char *word;
    struct strings known;
};

static int refuse_subcommand(struct arena *arena, void *context, struct error *err) {
    const struct unknown_subcommand *unknown = context;
    return fail_input(err, "unknown command \"%s\"%s", unknown->word,
                      text_suggest(arena, unknown->word, &unknown->known));
}

int program_dispatch(const struct command_spec *overview, const struct subcommand *subcommands, size_t count,
                     int argc, char **argv) {
    bool wants_help = argc < 2 || text_equal(argv[1], "help");
    int position = wants_help ? 2 : 1;
    char *word = position < argc ? argv[position] : "--help";
    for (size_t i = 0; i < count; i++)
        if (text_equal(word, subcommand_word(&subcommands[i])))
            return wants_help ? subcommands[i].main(2, (char *[]){word, "--help", NULL})
                              : subcommands[i].main(argc - 1, argv + 1);

    /* What is left is a question about the program itself, or a mistake. */
    struct arena arena = {0};
    struct unknown_subcommand unknown = {word};
    struct command_spec command = *overview;
    command.subcommands.heading = "Commands";
    for (size_t i = 0; i < count; i++) {
        const char *name = subcommand_word(&subcommands[i]), *about = subcommands[i].spec->about;
        const char *summary = arena_copy_bytes(&arena, about, strcspn(about, "\n"));
        LIST_PUSH(&arena, &command.subcommands, (struct pair){name, summary});
        LIST_PUSH(&arena, &unknown.known, name);
    }
    int word_count = option_is_question(word) ? 2 : 1;
    int status =
        program_run(&command, word_count, (char *[]){argv[0], word}, &unknown, NULL, refuse_subcommand);
    arena_free(&arena);
    return status;
}
