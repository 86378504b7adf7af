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
#include "run/descendants.h"
#include "run/log.h"
#include "run/signals.h"

struct keeper {
    int channel, output, children;
    struct log_writer log;
    struct keeper_state state;
    int standard_output; /* a pipe of its own, if a copy is wanted */
    struct log_writer copy;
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
    if (keeper->children < 0 || pipe2(output, O_CLOEXEC) || pipe2(failure, O_CLOEXEC) ||
        (keeper->copy.fd >= 0 && pipe2(own, O_CLOEXEC)) || (keeper->state.command = fork()) < 0)
        return errno;
    if (keeper->state.command == 0)
        become_command(launch, own[1] >= 0 ? own[1] : output[1], output[1], failure[1], self);
    close(output[1]);
    close(failure[1]);
    keeper->output = output[0];
    fcntl(keeper->output, F_SETFL, O_NONBLOCK);
    if (own[0] >= 0) {
        close(own[1]);
        keeper->standard_output = own[0];
        fcntl(own[0], F_SETFL, O_NONBLOCK);
    }
    if (read(failure[0], &cause, sizeof cause) != sizeof cause)
        cause = 0;
    close(failure[0]);
    return cause;
}

/* Bounded, so that a flood cannot keep the keeper from its other duties. */
static void drain(struct keeper *keeper, int *pipe) {
    char block[65536];
    for (int i = 0; i < 32 && *pipe >= 0; i++) {
        ssize_t length = read(*pipe, block, sizeof block);
        if (length < 0)
            return;
        log_add(&keeper->log, block, (size_t)length);
        if (pipe == &keeper->standard_output)
            log_add(&keeper->copy, block, (size_t)length);
        if (length == 0) {
            close(*pipe);
            *pipe = -1;
        }
    }
}

static void copy_output(struct keeper *keeper) {
    drain(keeper, &keeper->standard_output);
    drain(keeper, &keeper->output);
}

/* Returns whether any child is left. */
static bool reap(struct keeper *keeper) {
    struct signalfd_siginfo info;
    while (read(keeper->children, &info, sizeof info) > 0)
        continue;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
        if (pid == keeper->state.command && !keeper->state.exited) {
            keeper->state.exited = true;
            keeper->state.wait_status = status;
            report(keeper);
        }
    return pid == 0;
}

/* Serves output until a child ends, the time is up or `channel` is readable; returns whether it is. */
static bool serve(struct keeper *keeper, int channel, int milliseconds) {
    struct pollfd watched[] = {{channel, POLLIN, 0},
                               {keeper->output, POLLIN, 0},
                               {keeper->standard_output, POLLIN, 0},
                               {keeper->children, POLLIN, 0}};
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

void keeper_run(int channel, const struct launch *launch) {
    setsid(); /* out of reach of whatever is sent to run-shard's group */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "kernlap-keeper");
    sigset_t all, children;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    struct keeper keeper = {channel,
                            -1,
                            signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK),
                            {.fd = launch->log_fd},
                            {0},
                            -1,
                            {.fd = launch->copy_fd}};
    keeper.state.start_error = start_command(&keeper, launch);
    keeper.state.exited = keeper.state.start_error != 0;
    report(&keeper);

    while (!serve(&keeper, channel, -1))
        reap(&keeper);
    char request;
    end_descendants(&keeper, read(channel, &request, 1) == 1);
    copy_output(&keeper);
    log_finish(&keeper.log);
    log_finish(&keeper.copy);
    keeper.state.log_error = keeper.log.error ? keeper.log.error : keeper.copy.error;
    keeper.state.done = true;
    report(&keeper);
    _exit(0);
}
