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
    *process = (struct process){.keeper = fork(), .channel = ends[0], .has_rescue = launch.rescue.run};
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

static void request(const struct process *process, enum keeper_request what) {
    send(process->channel, &(char){(char)what}, 1, MSG_NOSIGNAL);
}

void process_end(struct process *process, struct signals *signals) {
    double asked = clock_seconds(), until = asked + KEEPER_GRACE + KEEPER_PATIENCE + 1;
    bool too_late_for_grace =
        signals->received && asked + KEEPER_GRACE > signals->received_at + SHUTDOWN_SECONDS;
    request(process, too_late_for_grace ? KEEPER_END_NOW : KEEPER_END_GENTLY);
    while (!process->state.done && !process->lost && clock_seconds() < until) {
        /* Under a signal, a keeper that needs longer is left to finish alone. */
        if (signals->received)
            until = fmin(fmax(asked, signals->received_at) + KEEPER_GRACE + 1,
                         signals->received_at + SHUTDOWN_SECONDS);
        listen_until(process, signals, until);
    }
    if (process->lost && process->state.command > 0)
        kill(-process->state.command, SIGKILL);
    process->state.stubborn |= !process->state.done && !process->lost;
    if (!process->has_rescue)
        process_release(process);
}

void process_release(struct process *process) {
    request(process, KEEPER_RELEASE);
    close(process->channel);
    waitpid(process->keeper, NULL, process->state.done || process->lost ? 0 : WNOHANG);
}

void process_hand_over(struct process *process) {
    close(process->channel);
}
