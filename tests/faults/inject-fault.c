/* inject-fault FAULT N COMMAND...
 *
 * Runs the command, and strikes at the Nth call by which it or a descendant changes a file or folder.
 *   kill   SIGKILL just before the call
 *   tear   the same, but half of a write gets through
 *   full   half of a write gets through, and from then on whatever needs room fails with ENOSPC
 *   error  that call alone fails with EIO
 * With N = 0 nothing happens. The last line on standard error has a letter for each such call: w for a write,
 * else c. It exits as a shell would, once every descendant is gone.
 *
 * A seccomp listener needs no privilege, and unlike LD_PRELOAD or ptrace it works on static and sanitized
 * programs alike. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_UNSUPPORTED = 77, SHELL_SIGNAL_BASE = 128 };

enum effect { WRITES, GROWS_FILE, CREATES_BY_FLAG_1, CREATES_BY_FLAG_2, ADDS_NAME, REMOVES_NAME };

static const struct {
    int number;
    enum effect effect;
} calls[] = {
    {SYS_write, WRITES},
    {SYS_pwrite64, GROWS_FILE},
    {SYS_writev, GROWS_FILE},
    {SYS_fsync, GROWS_FILE},
    {SYS_fdatasync, GROWS_FILE},
    {SYS_ftruncate, GROWS_FILE},
    {SYS_openat, CREATES_BY_FLAG_2},
    {SYS_mkdirat, ADDS_NAME},
    {SYS_renameat2, ADDS_NAME},
    {SYS_linkat, ADDS_NAME},
    {SYS_symlinkat, ADDS_NAME},
    {SYS_unlinkat, REMOVES_NAME},
#ifdef SYS_renameat
    {SYS_renameat, ADDS_NAME},
#endif
#ifdef SYS_open
    {SYS_open, CREATES_BY_FLAG_1},
    {SYS_mkdir, ADDS_NAME},
    {SYS_rename, ADDS_NAME},
    {SYS_link, ADDS_NAME},
    {SYS_symlink, ADDS_NAME},
    {SYS_unlink, REMOVES_NAME},
    {SYS_rmdir, REMOVES_NAME},
#endif
};
enum { CALL_COUNT = sizeof calls / sizeof *calls };

struct trial {
    const char *fault;
    long point, seen;
    FILE *letters;
    char **command;
    int listener;
    pid_t child;
};

/* On a thread of its own, so that the main one stays outside the filter and still has the listener. */
static void *start_filtered(void *context) {
    struct trial *trial = context;
    struct sock_filter steps[CALL_COUNT + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (int i = 0; i < CALL_COUNT; i++)
        steps[i + 1] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, CALL_COUNT - i, 0);
    steps[CALL_COUNT + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    steps[CALL_COUNT + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    trial->listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                                   &(struct sock_fprog){CALL_COUNT + 3, steps});
    if (trial->listener >= 0 && (trial->child = fork()) == 0) {
        execv(trial->command[0], trial->command);
        _exit(127);
    }
    return NULL;
}

static enum effect effect_of(const struct seccomp_notif *call) {
    int i = 0;
    while (calls[i].number != call->data.nr)
        i++;
    return calls[i].effect;
}

/* Pipes, sockets and files that are only read are no concern of a disk. */
static bool changes_disk(const struct seccomp_notif *call, const char *file) {
    enum effect effect = effect_of(call);
    struct stat kind;
    if (effect == WRITES || effect == GROWS_FILE)
        return stat(file, &kind) == 0 && (S_ISREG(kind.st_mode) || S_ISDIR(kind.st_mode));
    if (effect == CREATES_BY_FLAG_1 || effect == CREATES_BY_FLAG_2)
        return call->data.args[effect == CREATES_BY_FLAG_1 ? 1 : 2] & O_CREAT;
    return true;
}

/* The tools write each file from start to end, so appending puts the bytes where the call would have. */
static void write_half(const struct seccomp_notif *call, const char *file) {
    char path[64], bytes[65536];
    snprintf(path, sizeof path, "/proc/%u/mem", call->pid);
    int from = open(path, O_RDONLY), to = open(file, O_WRONLY | O_APPEND);
    size_t half = call->data.args[2] / 2;
    ssize_t got = pread(from, bytes, half < sizeof bytes ? half : sizeof bytes, (off_t)call->data.args[1]);
    if (got < 0 || write(to, bytes, (size_t)got) != got)
        perror("inject-fault: cannot tear the write");
    close(from);
    close(to);
}

/* Returns the errno for the call, or 0 to let it be. */
static int judge(struct trial *trial, const struct seccomp_notif *call) {
    char file[64];
    snprintf(file, sizeof file, "/proc/%u/fd/%d", call->pid, (int)call->data.args[0]);
    if (!changes_disk(call, file))
        return 0;
    fputc(effect_of(call) == WRITES ? 'w' : 'c', trial->letters);
    if (++trial->seen < trial->point || !trial->point)
        return 0;
    bool now = trial->seen == trial->point, full = strcmp(trial->fault, "full") == 0;
    if (now && effect_of(call) == WRITES && (full || strcmp(trial->fault, "tear") == 0))
        write_half(call, file);
    if (full)
        return effect_of(call) == REMOVES_NAME ? 0 : ENOSPC;
    if (now && strcmp(trial->fault, "error") != 0) {
        if (trial->child)
            kill(trial->child, SIGKILL);
        kill((pid_t)call->pid, SIGKILL);
    }
    return now ? EIO : 0;
}

static void answer_next_call(struct trial *trial) {
    struct seccomp_notif call = {0};
    struct pollfd waiting = {trial->listener, POLLIN, 0};
    if (poll(&waiting, 1, 1) <= 0 || !(waiting.revents & POLLIN) ||
        ioctl(trial->listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
        return;
    int cause = judge(trial, &call);
    ioctl(trial->listener, SECCOMP_IOCTL_NOTIF_SEND,
          &(struct seccomp_notif_resp){
              .id = call.id, .error = -cause, .flags = cause ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: inject-fault kill|tear|full|error N COMMAND...\n", stderr);
        return 2;
    }
    struct trial trial = {.fault = argv[1], .point = strtol(argv[2], NULL, 10), .command = argv + 3};
    pthread_t starter;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (pthread_create(&starter, NULL, start_filtered, &trial) || pthread_join(starter, NULL) ||
        trial.child <= 0)
        return EXIT_UNSUPPORTED;
    char *letters = NULL;
    size_t length;
    trial.letters = open_memstream(&letters, &length);
    int status, result = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) >= 0;) {
        if (ended == 0) {
            answer_next_call(&trial);
        } else if (ended == trial.child) {
            result = WIFSIGNALED(status) ? SHELL_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
            trial.child = 0;
        }
    }
    fclose(trial.letters);
    fprintf(stderr, "\n%s\n", letters);
    free(letters);
    return result;
}
