#include "net/transfer.h"

#include <math.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static volatile sig_atomic_t barked;
static struct itimerval timer;
static struct sigaction previous_pipe_action;

static void bark(int signal_number) {
    (void)signal_number;
    barked = true;
}

void watchdog_start(double seconds) {
    /* Without SA_RESTART the call that is blocked fails with EINTR. It repeats, as a host has several
     * addresses. */
    struct timeval period = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = bark}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &previous_pipe_action);
    timer = (struct itimerval){period, period};
    watchdog_feed();
}

void watchdog_feed(void) {
    barked = false;
    setitimer(ITIMER_REAL, &timer, NULL);
}

bool watchdog_stop(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (timerisset(&timer.it_value))
        sigaction(SIGPIPE, &previous_pipe_action, NULL);
    timerclear(&timer.it_value);
    return barked;
}
