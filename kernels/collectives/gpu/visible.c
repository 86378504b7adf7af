#include "collectives/gpu/visible.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "collectives/gpu/calls.h"

struct census {
    int count;
    struct error err;
};

int visible_count(int *count, struct error *err) {
    struct census *census =
        mmap(NULL, sizeof *census, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (census == MAP_FAILED)
        return fail_system(err, "cannot count the GPUs: %s", strerror(errno));
    error_set(&census->err, EXIT_INFRASTRUCTURE, "the %s runtime crashed", gpu_runtime_name());
    pid_t child = fork();
    if (child == 0) {
        if (nccl_count_devices(&census->count, &census->err))
            census->count = 0;
        else
            error_set(&census->err, EXIT_INFRASTRUCTURE, "the %s runtime sees no device", gpu_runtime_name());
        _exit(EXIT_FINE);
    }
    if (child < 0)
        error_set(&census->err, EXIT_INFRASTRUCTURE, "cannot start a process: %s", strerror(errno));
    else
        waitpid(child, NULL, 0);
    *count = census->count;
    if (*count < 1)
        error_set(err, EXIT_INFRASTRUCTURE, "no usable GPU: %s", census->err.message);
    munmap(census, sizeof *census);
    return *count < 1 ? -1 : 0;
}

/* HIP reads CUDA's variable too, unless its own is set. */
static const char *variable_in_force(void) {
    const char *hip = getenv("HIP_VISIBLE_DEVICES"), *cuda = getenv("CUDA_VISIBLE_DEVICES");
    bool own = text_equal(gpu_runtime_name(), "hip") && ((hip && *hip) || !cuda);
    return own ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
}

int visible_put_first(struct arena *arena, int index, int count, struct error *err) {
    const char *variable = variable_in_force(), *given = getenv(variable);
    struct strings names = strings_split(arena, given ? given : ""), rotated = {0};
    if (names.count == 0)
        for (int device = 0; device < count; device++)
            LIST_PUSH(arena, &names, arena_printf(arena, "%d", device));
    if (names.count < (size_t)count)
        return fail_input(err, "%s names %zu GPUs, but the runtime sees %d", variable, names.count, count);
    for (int i = 0; i < count; i++)
        LIST_PUSH(arena, &rotated, names.items[(index + i) % count]);
    if (setenv(variable, strings_join(arena, &rotated, ","), 1))
        return fail_system(err, "cannot set %s: %s", variable, strerror(errno));
    return 0;
}
