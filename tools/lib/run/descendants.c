#include "run/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"

struct kin {
    pid_t pid, parent;
};

struct processes {
    LIST_OF(struct kin);
};

/* 0 if the process is gone. */
static pid_t parent_of(pid_t pid) {
    char path[64], stat[512];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, stat, sizeof stat - 1);
    close(fd);
    stat[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(stat, ')'); /* "pid (name) state parent", and a name may hold anything */
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

/* All of /proc is read, as many kernels are built without /proc/PID/task/TID/children. */
static struct processes all_processes(struct arena *arena) {
    struct processes all = {0};
    DIR *proc = opendir("/proc");
    if (!proc)
        return all;
    for (const struct dirent *entry; (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            LIST_PUSH(arena, &all, (struct kin){pid, parent_of(pid)});
    }
    closedir(proc);
    return all;
}

void descendants_signal(int signal_number) {
    struct arena scratch = {0};
    struct processes all = all_processes(&scratch), found = {0};
    LIST_PUSH(&scratch, &found, (struct kin){getpid(), 0});
    for (size_t i = 0; i < found.count; i++)
        EACH (process, &all)
            if (process->parent == found.items[i].pid) {
                kill(process->pid, signal_number);
                process->parent = 0;
                LIST_PUSH(&scratch, &found, *process);
            }
    arena_free(&scratch);
}

bool descends_from(pid_t pid, pid_t ancestor) {
    while (pid > 1 && pid != ancestor)
        pid = parent_of(pid);
    return pid == ancestor;
}
