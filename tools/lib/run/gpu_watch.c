#include "run/gpu_watch.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "run/amd.h"
#include "run/descendants.h"

/* Seldom enough that asking does not itself disturb, and soon enough to see a short unit. */
enum { FIRST_SAMPLE_SECONDS = 1, SAMPLE_SECONDS = 5 };

/* The look after one attempt also serves as the look before the next. */
#define FRESH_SECONDS 1.0

/* It holds the contexts of every process that uses it, the job's own too. */
#define MPS_SERVER "nvidia-cuda-mps-server"

struct gpu_watch gpu_watch_of(struct arena *arena, const struct host_survey *survey) {
    struct gpu_watch watch = {arena, .smi = survey->smi, .job = getpid()};
    EACH (device, &survey->claim.devices)
        if (device->gpu)
            LIST_PUSH(arena, &watch.gpus, *device->gpu);
    return watch;
}

static bool is_amd(const struct gpu_watch *watch) {
    return watch->gpus.items[0].folder != NULL;
}

static bool is_idle(const struct gpu_watch *watch) {
    return !watch->gpus.count || watch->is_blind || watch->smi.signals->received;
}

static bool read_gpus(const struct gpu_watch *watch, struct gpu_reading *reading) {
    struct arena scratch = {0};
    const bool has_answer = is_amd(watch) || nvidia_read(&scratch, &watch->smi, &watch->gpus, reading);
    EACH (gpu, &watch->gpus)
        if (gpu->folder)
            amd_read(&scratch, gpu, reading);
    arena_free(&scratch);
    return has_answer;
}

struct gpu_users gpu_watch_users(const struct gpu_watch *watch, struct arena *arena) {
    struct gpu_users users = {0};
    if (is_idle(watch))
        return users;
    if (!is_amd(watch))
        nvidia_add_users(arena, &watch->smi, &watch->gpus, &users);
    EACH (gpu, &watch->gpus)
        if (gpu->folder)
            amd_add_users(arena, gpu, &users);
    return users;
}

static bool is_among(const struct gpu_users *users, long pid) {
    EACH (user, users)
        if (user->pid == pid)
            return true;
    return false;
}

void gpu_watch_adopt_newcomers(struct gpu_watch *watch, const struct gpu_users *earlier) {
    const struct gpu_users users = gpu_watch_users(watch, watch->arena);
    EACH (user, &users)
        if (!is_among(earlier, user->pid))
            LIST_PUSH(watch->arena, &watch->own, *user);
}

/* Returns false if there is no reading. */
static bool look_at(const struct gpu_watch *watch, struct gpu_look *look) {
    struct arena scratch = {0};
    *look = (struct gpu_look){0};
    if (!read_gpus(watch, &look->reading))
        return false;
    const struct gpu_users users = gpu_watch_users(watch, &scratch);
    EACH (user, &users)
        if (!is_among(&watch->own, user->pid) && !text_equal(user->name, MPS_SERVER) &&
            !descends_from((pid_t)user->pid, watch->job))
            snprintf(look->stranger, sizeof look->stranger, "%s%s%ld",
                     user->name ? text_shorten(&scratch, user->name, 40) : "", user->name ? ", pid " : "pid ",
                     user->pid);
    arena_free(&scratch);
    look->time = clock_seconds();
    return true;
}

/* In a process of its own, since waiting for nvidia-smi would add to the time of a unit that ends meanwhile.
 */
static _Noreturn void sample(const struct gpu_watch *watch, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (sleep(FIRST_SAMPLE_SECONDS); getppid() == parent; sleep(SAMPLE_SECONDS))
        read_gpus(watch, watch->during);
    _exit(0);
}

static bool is_disturbed(const struct gpu_look *look) {
    return look->reading.throttles || *look->stranger;
}

void gpu_watch_begin(struct gpu_watch *watch) {
    if (is_idle(watch))
        return;
    if (is_disturbed(&watch->before) || clock_seconds() - watch->before.time > FRESH_SECONDS)
        watch->is_blind = !look_at(watch, &watch->before);
    void *shared = watch->is_blind ? MAP_FAILED
                                   : mmap(NULL, sizeof *watch->during, PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return;
    const pid_t parent = getpid();
    watch->during = shared;
    watch->sampler = fork();
    if (watch->sampler == 0)
        sample(watch, parent);
}

static const char *disturbance_of(struct arena *arena, struct gpu_reading reading, const char *stranger) {
    struct strings causes = {0};
    if (reading.throttles & THROTTLE_HEAT)
        LIST_PUSH(arena, &causes,
                  arena_printf(arena, "it was throttled for heat, at %d C", reading.temperature));
    if (reading.throttles & THROTTLE_POWER_BRAKE)
        LIST_PUSH(arena, &causes, "its power supply braked it");
    if (reading.throttles & THROTTLE_HARDWARE)
        LIST_PUSH(arena, &causes, "its hardware slowed it down");
    if (*stranger)
        LIST_PUSH(arena, &causes,
                  arena_printf(arena, "another process was on it (%s)", text_valid_utf8(arena, stranger)));
    return causes.count ? strings_join(arena, &causes, ", and ") : NULL;
}

struct gpu_notes gpu_watch_end(struct gpu_watch *watch, struct arena *arena) {
    if (!watch->during)
        return (struct gpu_notes){0};
    if (watch->sampler > 0) {
        kill(watch->sampler, SIGKILL);
        waitpid(watch->sampler, NULL, 0);
    }
    const struct gpu_look before = watch->before;
    const int busy_clock = watch->during->clock_mhz; /* an idle GPU lowers its clock by itself */
    struct gpu_reading all = *watch->during;
    munmap(watch->during, sizeof *watch->during);
    watch->during = NULL;
    watch->before = (struct gpu_look){0};
    if (!is_idle(watch))
        look_at(watch, &watch->before);
    gpu_reading_add(&all, before.reading);
    gpu_reading_add(&all, watch->before.reading);
    return (struct gpu_notes){.clock_mhz = busy_clock,
                              .temperature = all.temperature,
                              .disturbance = disturbance_of(
                                  arena, all, *before.stranger ? before.stranger : watch->before.stranger)};
}

const char *gpu_watch_lost_gpu(const struct gpu_watch *watch) {
    struct arena scratch = {0};
    struct gpus listed = {0};
    const char *lost = NULL;
    if (watch->gpus.count && !is_amd(watch) && nvidia_list(&scratch, &watch->smi, &listed).interrupted)
        listed = watch->gpus;
    EACH (gpu, &watch->gpus) {
        bool is_there = gpu->folder && file_exists(gpu->folder);
        EACH (other, &listed)
            is_there |= text_equal(other->uuid, gpu->card ? gpu->card : gpu->uuid) ||
                        text_equal(other->uuid, gpu->uuid);
        lost = is_there ? lost : gpu->uuid;
    }
    arena_free(&scratch);
    return lost;
}
