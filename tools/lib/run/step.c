#include "run/step.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/program.h"
#include "base/quantity.h"
#include "mask/stream.h"
#include "run/failure_line.h"
#include "run/log.h"
#include "run/progress.h"

/* The wait for the next sign of life doubles, from the first to the longest. */
#define FIRST_HEARTBEAT 15.0
#define LONGEST_HEARTBEAT (5 * MINUTE)
#define REDRAW_SECONDS 1.0
#define HURRIED_SECONDS (SHUTDOWN_SECONDS - 1.5)

enum { TAIL_LINES = 20, QUOTED_BYTES = 200, SHELL_SIGNAL_BASE = 128 };

static void set_ending(struct step *step, enum status ending, const char *reason) {
    step->ending = ending;
    step->reason = reason;
}

static const char *signal_reason(struct arena *arena, int number) {
    return arena_printf(arena, "killed by signal %d (%s)%s", number, strsignal(number),
                        number == SIGKILL ? ", perhaps for lack of memory" : "");
}

/* bash reports a child's death as 128 plus the signal, and only sometimes dies with it. The same fault should
 * read the same either way. */
static bool is_fault_behind_shell(const struct step *step, int code) {
    int number = code - SHELL_SIGNAL_BASE;
    return step->command->script && (number == SIGSEGV || number == SIGABRT || number == SIGBUS ||
                                     number == SIGILL || number == SIGFPE || number == SIGKILL);
}

static void explain_exit(struct arena *arena, struct step *step) {
    const struct keeper_state *state = &step->process.state;
    int code = WEXITSTATUS(state->wait_status);
    if (!state->exited)
        set_ending(step, STATUS_CRASHED, "the process that watched over it was killed");
    else if (state->start_error)
        set_ending(step, STATUS_FAILED,
                   arena_printf(arena, "cannot start %s: %s",
                                step->command->script ? "bash" : step->command->argv.items[0],
                                strerror(state->start_error)));
    else if (WIFSIGNALED(state->wait_status))
        set_ending(step, STATUS_CRASHED, signal_reason(arena, WTERMSIG(state->wait_status)));
    else if (is_fault_behind_shell(step, code))
        set_ending(step, STATUS_CRASHED, signal_reason(arena, code - SHELL_SIGNAL_BASE));
    else if (code)
        set_ending(step, STATUS_FAILED, arena_printf(arena, "exit status %d", code));
    else
        set_ending(step, STATUS_OK, NULL);
}

static void explain_stop(struct arena *arena, struct step *step, const struct signals *signals) {
    const char *after = duration_text(arena, step->seconds);
    bool own_limit = step->limit > 0 && step->seconds >= step->limit;
    step->interrupted = !own_limit;
    if (own_limit)
        set_ending(step, STATUS_TIMEOUT,
                   arena_printf(arena, "ran past its timeout of %s", duration_text(arena, step->limit)));
    else if (signals->received)
        set_ending(step, STATUS_CANCELLED,
                   arena_printf(arena, "cancelled by %s after %s", signals_name(signals), after));
    else
        set_ending(step, STATUS_TIMEOUT,
                   arena_printf(arena, "stopped at the shard's deadline after %s", after));
}

static double stop_time(const struct step *step, const struct signals *signals, double start) {
    double stop = fmin(step->deadline, step->limit > 0 ? start + step->limit : INFINITY);
    if (signals->received)
        stop = fmin(stop, signals->received_at + (step->despite_signals ? HURRIED_SECONDS : 0));
    return stop;
}

static int start_process(struct step *step, struct error *err) {
    int copy_fd = -1;
    if (step->output_path &&
        (copy_fd = open(step->output_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        return fail_system(err, "%s: cannot write: %s", step->output_path, strerror(errno));
    struct launch launch = {.env = step->env,
                            .folder = step->folder,
                            .masker = step->masker,
                            .spool = step->spool,
                            .log_fd = step->log_fd,
                            .copy_fd = copy_fd,
                            .lines_from = step->lines_from,
                            .lines_to = step->lines_to,
                            .rescue = step->rescue};
    int result = process_start(&step->process, step->command, launch, err);
    if (copy_fd >= 0)
        close(copy_fd);
    return result;
}

static void show_sign_of_life(struct arena *arena, const struct step *step, double so_far, double most_left) {
    const struct strings last = log_last_lines(arena, step->log_fd, 1);
    say("  still running after %s; %s at most to go%s%s", duration_text(arena, so_far),
        duration_text(arena, most_left), last.count ? "; its last line: " : "",
        last.count ? text_shorten(arena, last.items[0], QUOTED_BYTES) : "");
}

int step_run(struct arena *arena, struct step *step, struct signals *signals, struct error *err) {
    step->log_fd = open(step->log_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (step->log_fd < 0)
        return fail_system(err, "%s: cannot write: %s", step->log_path, strerror(errno));
    double start = clock_seconds(), heartbeat = start + FIRST_HEARTBEAT;
    if (start_process(step, err)) {
        close(step->log_fd);
        return -1;
    }
    const bool is_live = !step->is_ours && progress_redraw();
    bool exited = false;
    while (!exited && clock_seconds() < stop_time(step, signals, start)) {
        double wake = is_live ? clock_seconds() + REDRAW_SECONDS : heartbeat;
        exited = process_wait(&step->process, signals, fmin(stop_time(step, signals, start), wake));
        if (!exited && is_live) {
            progress_redraw();
        } else if (!exited && clock_seconds() >= heartbeat) {
            show_sign_of_life(arena, step, heartbeat - start, stop_time(step, signals, start) - heartbeat);
            heartbeat += fmin(heartbeat - start, LONGEST_HEARTBEAT);
        }
    }
    step->seconds = clock_seconds() - start + 1e-9;
    progress_erase();
    if (exited)
        explain_exit(arena, step);
    /* A service manager signals every process at once: that is a cancellation, not a crash. */
    if (!exited || (step->ending != STATUS_OK && !step->despite_signals && signals_arrived(signals)))
        explain_stop(arena, step, signals);
    return 0;
}

int step_end(struct arena *arena, struct step *step, struct signals *signals, struct error *err) {
    process_end(&step->process, signals);
    step->stubborn = step->process.state.stubborn;
    step->tail = log_last_lines(arena, step->log_fd, TAIL_LINES);
    close(step->log_fd);
    step->reason = mask_text(arena, step->masker, MASK_PROSE, step->reason); /* it may name the command */
    if ((step->ending == STATUS_FAILED || step->ending == STATUS_CRASHED) && step->tail.count) {
        const char *line = text_shorten(arena, failure_line(&step->tail), QUOTED_BYTES);
        step->reason = arena_printf(arena, "%s: %s", step->reason, text_printable(arena, line));
    }
    const struct keeper_state *state = &step->process.state;
    if (state->log_error)
        return fail_system(err, "%s: cannot write: %s", step->log_path, strerror(state->log_error));
    if (state->copy_error)
        return fail_system(err, "%s: cannot write: %s", step->output_path, strerror(state->copy_error));
    return 0;
}
