#include "run/process.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

static char *const *arguments_of(struct arena *arena, const struct command *command) {
    const char *shell[] = {"bash", "-eo", "pipefail", "-c", command->script};
    struct strings words = command->script ? (struct strings){shell, COUNT_OF(shell), 0} : command->argv;
    return memcpy(ARENA_ARRAY(arena, char *, words.count + 1), words.items,
                  words.count * sizeof *words.items);
}

int process_start(struct process *process, const struct command *command, struct launch launch,
                  struct error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return fail_system(err, "cannot start a process: %s", strerror(errno));
    *process = (struct process){.keeper = fork(), .channel = ends[0]};
    if (process->keeper == 0) {
        close(ends[0]);
        launch.argv = arguments_of(&(struct arena){0}, command);
        keeper_run(ends[1], &launch);
    }
    int cause = errno;
    close(ends[1]);
    if (process->keeper > 0)
        return 0;
    close(ends[0]);
    return fail_system(err, "cannot start a process: %s", strerror(cause));
}

static void listen_until(struct process *process, struct signals *signals, double until) {
    if (signals_wait(signals, process->channel, until) &&
        read(process->channel, &process->state, sizeof process->state) != sizeof process->state)
        process->lost = true;
}

bool process_wait(struct process *process, struct signals *signals, double until) {
    if (!process->state.exited && !process->lost)
        listen_until(process, signals, until);
    return process->state.exited || process->lost;
}

void process_end(struct process *process, struct signals *signals) {
    double asked = clock_seconds(), until = asked + KEEPER_GRACE + KEEPER_PATIENCE + 1;
    if (signals->received && asked + KEEPER_GRACE > signals->received_at + SHUTDOWN_SECONDS)
        shutdown(process->channel, SHUT_WR); /* no time is left for grace */
    else
        send(process->channel, "", 1, MSG_NOSIGNAL);
    while (!process->state.done && !process->lost && clock_seconds() < until) {
        /* Under a signal, a keeper that needs longer is left to finish alone. */
        if (signals->received)
            until = fmin(fmax(asked, signals->received_at) + KEEPER_GRACE + 1,
                         signals->received_at + SHUTDOWN_SECONDS);
        listen_until(process, signals, until);
    }
    if (process->lost && process->state.command > 0)
        kill(-process->state.command, SIGKILL);
    close(process->channel);
    process->state.stubborn |= !process->state.done && !process->lost;
    waitpid(process->keeper, NULL, process->state.done || process->lost ? 0 : WNOHANG);
}
