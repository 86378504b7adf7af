#include "collectives/forked.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/program.h"

static struct board {
    atomic_size_t arrivals; /* at every barrier so far */
    char messages[MOST_RANKS][MOST_MESSAGE_BYTES];
} * board;

static size_t own_rank, rank_count;

/* It yields and does not sleep: the time that a rank took to wake would count as the others' collective. */
static void wait_for_all(void) {
    size_t complete = (atomic_fetch_add(&board->arrivals, 1) / rank_count + 1) * rank_count;
    while (atomic_load(&board->arrivals) < complete)
        sched_yield();
}

int forked_share(void *all, const void *mine, size_t bytes, struct error *err) {
    if (bytes > MOST_MESSAGE_BYTES)
        return fail_system(err, "a message of %zu bytes is too long to share", bytes);
    memcpy(board->messages[own_rank], mine, bytes);
    wait_for_all();
    for (size_t rank = 0; rank < rank_count; rank++)
        memcpy((char *)all + rank * bytes, board->messages[rank], bytes);
    wait_for_all();
    return 0;
}

int forked_disband(struct error *err) {
    return munmap(board, sizeof *board) ? fail_system(err, "munmap: %s", strerror(errno)) : 0;
}

/* Here and below, 0 stands for a child that was never started or has been waited for. */
static void kill_children(const pid_t *children) {
    for (size_t rank = 0; rank < rank_count; rank++)
        if (children[rank] > 0)
            kill(children[rank], SIGKILL);
}

static int supervise(pid_t *children) {
    int result = EXIT_FINE, status;
    for (pid_t ended; (ended = wait(&status)) > 0;)
        for (size_t rank = 0; rank < rank_count; rank++) {
            if (children[rank] != ended)
                continue;
            children[rank] = 0;
            if (result != EXIT_FINE || status == 0)
                continue;
            if (WIFSIGNALED(status))
                say("rank %zu was ended by a signal: %s", rank, strsignal(WTERMSIG(status)));
            result = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_INFRASTRUCTURE;
            kill_children(children);
        }
    return result;
}

int forked_start(struct team *team, struct error *err) {
    pid_t children[MOST_RANKS] = {0}, parent = getpid();
    rank_count = (size_t)team->size;
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        return fail_system(err, "cannot share memory between the ranks: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, no status could be waited for */
    for (own_rank = 0; own_rank < rank_count; own_rank++) {
        pid_t child = fork();
        if (child < 0)
            return fail_system(err, "cannot start rank %zu: %s", own_rank, strerror(errno));
        if (child == 0) {
            /* A rank that outlived its parent would hold its device for ever. */
            if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
                _exit(EXIT_INFRASTRUCTURE);
            team->rank = (int)own_rank;
            return 0;
        }
        children[own_rank] = child;
    }
    _exit(supervise(children));
}
