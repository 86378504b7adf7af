#include "run/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "mask/copy.h"
#include "run/descendants.h"
#include "run/live_lines.h"
#include "run/log.h"
#include "run/signals.h"

/* Writes by another host, to a spool that both share, raise no signal. */
enum { LINES_POLL_MILLISECONDS = 1000 };

/* Each pipe is masked by itself, so that output on one cannot split a secret on the other. */
struct output {
    int pipe;
    struct mask_stream stream;
    bool is_encoded; /* results that cannot be masked as they come, and so stay out of the log */
};

struct keeper {
    int channel;
    int events; /* readable when a child ends or the result lines change */
    struct keeper_state state;
    struct output messages;
    struct output standard_output; /* a pipe of its own, if a copy is wanted */
    struct log_writer log, copy;
    struct live_lines lines;
};

static void report(const struct keeper *keeper) {
    send(keeper->channel, &keeper->state, sizeof keeper->state, MSG_NOSIGNAL);
}

static _Noreturn void become_command(const struct launch *launch, int output, int messages, int failure,
                                     pid_t keeper) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* for when the keeper is killed along with run-shard */
    signals_reset();
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (getppid() == keeper && nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(messages, STDERR_FILENO) >= 0 &&
        (!launch->folder || chdir(launch->folder) == 0)) {
        environ = launch->env; /* so that the search uses the command's own PATH */
        execvp(launch->argv[0], launch->argv);
    }
    int cause = errno;
    _exit(write(failure, &cause, sizeof cause) < 0 ? 126 : 127);
}

/* Returns 0 or an errno. */
static int start_command(struct keeper *keeper, const struct launch *launch) {
    int output[2], failure[2], own[2] = {-1, -1}, cause = 0;
    pid_t self = getpid();
    if (keeper->events < 0 || pipe2(output, O_CLOEXEC) || pipe2(failure, O_CLOEXEC) ||
        (keeper->copy.fd >= 0 && pipe2(own, O_CLOEXEC)) || (keeper->state.command = fork()) < 0)
        return errno;
    if (keeper->state.command == 0)
        become_command(launch, own[1] >= 0 ? own[1] : output[1], output[1], failure[1], self);
    close(output[1]);
    close(failure[1]);
    keeper->messages.pipe = output[0];
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    if (own[0] >= 0) {
        close(own[1]);
        keeper->standard_output.pipe = own[0];
        fcntl(own[0], F_SETFL, O_NONBLOCK);
    }
    if (read(failure[0], &cause, sizeof cause) != sizeof cause)
        cause = 0;
    close(failure[0]);
    return cause;
}

static void add_to_log(struct keeper *keeper, const struct text *masked) {
    log_add(&keeper->log, masked->bytes, masked->length);
}

static void take_output(struct keeper *keeper, struct output *output, const char *bytes, size_t length) {
    if (output == &keeper->standard_output) {
        output->is_encoded |= !keeper->copy.total && mask_needs_decoding(bytes, length);
        log_add(&keeper->copy, bytes, length);
    }
    if (!output->is_encoded)
        add_to_log(keeper, mask_stream_add(&output->stream, bytes, length));
}

/* Bounded, so that a flood cannot keep the keeper from its other duties. */
static void drain(struct keeper *keeper, struct output *output) {
    char block[65536];
    for (int i = 0; i < 32 && output->pipe >= 0; i++) {
        ssize_t length = read(output->pipe, block, sizeof block);
        if (length < 0)
            return;
        if (length > 0) {
            take_output(keeper, output, block, (size_t)length);
        } else {
            close(output->pipe);
            output->pipe = -1;
        }
    }
}

static void copy_output(struct keeper *keeper) {
    drain(keeper, &keeper->standard_output);
    drain(keeper, &keeper->messages);
}

/* Takes up the events. Returns whether any child is left. */
static bool reap(struct keeper *keeper) {
    struct signalfd_siginfo info;
    while (read(keeper->events, &info, sizeof info) > 0)
        continue;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
        if (pid == keeper->state.command && !keeper->state.exited) {
            keeper->state.exited = true;
            keeper->state.wait_status = status;
            report(keeper);
        }
    if (keeper->lines.from) /* only now, so that it does not count towards the command's time */
        live_lines_update(&keeper->lines);
    return pid == 0;
}

/* Serves output until an event comes, the time is up or `channel` is readable; returns whether it is. */
static bool serve(struct keeper *keeper, int channel, int milliseconds) {
    struct pollfd watched[] = {{channel, POLLIN, 0},
                               {keeper->messages.pipe, POLLIN, 0},
                               {keeper->standard_output.pipe, POLLIN, 0},
                               {keeper->events, POLLIN, 0}};
    if (poll(watched, COUNT_OF(watched), milliseconds) > 0 && (watched[1].revents || watched[2].revents))
        copy_output(keeper);
    return watched[0].revents != 0;
}

/* Orphans become the keeper's children, so having no child means having no descendant. */
static void end_descendants(struct keeper *keeper, bool gently) {
    if (gently && reap(keeper)) {
        descendants_signal(SIGTERM);
        for (double until = clock_seconds() + KEEPER_GRACE; reap(keeper) && clock_seconds() < until;)
            serve(keeper, -1, clock_milliseconds_until(until));
    }
    for (double until = clock_seconds() + KEEPER_PATIENCE; reap(keeper) && clock_seconds() < until;) {
        if (!keeper->state.exited) /* unreaped, so the group's id is still its own */
            kill(-keeper->state.command, SIGKILL);
        descendants_signal(SIGKILL);
        serve(keeper, -1, 20);
    }
    keeper->state.stubborn = reap(keeper);
}

static void close_log(struct keeper *keeper) {
    copy_output(keeper);
    add_to_log(keeper, mask_stream_end(&keeper->standard_output.stream));
    add_to_log(keeper, mask_stream_end(&keeper->messages.stream));
    log_finish(&keeper->log);
    log_finish(&keeper->copy);
    keeper->state.log_error = keeper->log.error;
    keeper->state.copy_error = keeper->copy.error;
}

/* 0 if the channel is closed. */
static int next_request(const struct keeper *keeper) {
    char request;
    return read(keeper->channel, &request, 1) == 1 ? request : 0;
}

/* Blocks every signal, and returns a descriptor for the two that matter. */
static int watch_events(void) {
    sigset_t all, events;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    sigemptyset(&events);
    sigaddset(&events, SIGCHLD);
    sigaddset(&events, SIGIO);
    return signalfd(-1, &events, SFD_CLOEXEC | SFD_NONBLOCK);
}

void keeper_run(int channel, const struct launch *launch) {
    setsid(); /* out of reach of whatever is sent to run-shard's group */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "kernlap-keeper");
    const struct output unopened = {.pipe = -1, .stream = {.masker = launch->masker, .style = MASK_PROSE}};
    struct keeper keeper = {.channel = channel,
                            .events = watch_events(),
                            .messages = unopened,
                            .standard_output = unopened,
                            .log.fd = launch->log_fd,
                            .copy.fd = launch->copy_fd};
    if (launch->lines_from)
        keeper.lines = live_lines_watch(launch->masker, launch->lines_from, launch->lines_to);
    keeper.state.start_error = start_command(&keeper, launch);
    keeper.state.exited = keeper.state.start_error != 0;
    report(&keeper);

    while (!serve(&keeper, channel, launch->lines_from ? LINES_POLL_MILLISECONDS : -1))
        reap(&keeper);
    end_descendants(&keeper, next_request(&keeper) == KEEPER_END_GENTLY);
    close_log(&keeper);
    keeper.state.done = true;
    report(&keeper);

    if (next_request(&keeper) != KEEPER_RELEASE && launch->rescue.run)
        launch->rescue.run(launch->rescue.context);
    if (launch->spool)
        spool_leave(launch->spool);
    _exit(0);
}
