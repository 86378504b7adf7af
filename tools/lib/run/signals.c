#include "run/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"

int signals_watch(struct signals *signals, struct error *err) {
    sigset_t set;
    struct sigaction hangup;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGPIPE, SIG_IGN); /* a reader of our messages that goes away must not end the night */
    signal(SIGCHLD, SIG_DFL); /* were it inherited as ignored, exit statuses would be thrown away */
    *signals = (struct signals){.fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)};
    return signals->fd < 0 ? fail_system(err, "cannot watch for signals: %s", strerror(errno)) : 0;
}

bool signals_arrived(struct signals *signals) {
    struct signalfd_siginfo info;
    while (read(signals->fd, &info, sizeof info) == sizeof info)
        if (!signals->received) {
            signals->received = (int)info.ssi_signo;
            signals->received_at = clock_seconds();
        }
    return signals->received != 0;
}

const char *signals_name(const struct signals *signals) {
    return signals->received == SIGINT ? "SIGINT" : signals->received == SIGHUP ? "SIGHUP" : "SIGTERM";
}

bool signals_wait(struct signals *signals, int fd, double until) {
    struct pollfd watched[] = {{fd, POLLIN, 0}, {signals->fd, POLLIN, 0}};
    if (poll(watched, 2, clock_milliseconds_until(until)) > 0 && watched[1].revents)
        signals_arrived(signals);
    return watched[0].revents != 0;
}

void signals_reset(void) {
    static const int changed[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ};
    for (size_t i = 0; i < sizeof changed / sizeof *changed; i++)
        signal(changed[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
