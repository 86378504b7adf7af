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
