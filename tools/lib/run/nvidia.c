#include "run/nvidia.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "run/process.h"

/* Without persistence mode, a host with eight GPUs is slow to answer. */
#define PROBE_SECONDS 40.0
/* A deadline that leaves less than this is no sign of a hang. */
#define LEAST_PROBE_SECONDS 1.0

enum { LONGEST_ANSWER = 64 << 10 };

/* NVML's reasons for a low clock. Its cap on power is left out, as any large matrix product reaches that. */
enum { HARDWARE_SLOWDOWN = 0x8, SOFTWARE_THERMAL = 0x20, HARDWARE_THERMAL = 0x40, POWER_BRAKE = 0x80 };

/* exec's errno cannot tell: a program whose interpreter is missing also gives ENOENT. */
bool nvidia_smi_exists(struct arena *arena, char **env) {
    while (*env && !text_starts_with(*env, "PATH="))
        env++;
    char *folders = *env ? arena_copy(arena, *env + strlen("PATH=")) : NULL;
    for (const char *folder; (folder = strsep(&folders, ":"));)
        if (file_exists(path_join(arena, folder, "nvidia-smi")))
            return true;
    return false;
}

static const char *failure_of(struct arena *arena, const struct keeper_state *state) {
    if (state->start_error)
        return arena_printf(arena, "cannot be started: %s", strerror(state->start_error));
    if (WIFSIGNALED(state->wait_status))
        return arena_printf(arena, "was killed by signal %d", WTERMSIG(state->wait_status));
    int code = WEXITSTATUS(state->wait_status);
    return code ? arena_printf(arena, "failed with exit status %d", code) : NULL;
}

static void await_answer(struct arena *arena, const struct nvidia_smi *smi, struct process *process,
                         struct nvidia_answer *answer) {
    double patience = fmin(PROBE_SECONDS, smi->deadline - clock_seconds());
    double until = clock_seconds() + patience;
    while (!process_wait(process, smi->signals, until) && !smi->signals->received && clock_seconds() < until)
        continue;
    bool exited = process->state.exited;
    answer->failure =
        exited ? failure_of(arena, &process->state)
               : arena_printf(arena, "gave no answer in %s", duration_text(arena, fmax(patience, 0)));
    answer->interrupted =
        answer->failure && (signals_arrived(smi->signals) || (!exited && patience < LEAST_PROBE_SECONDS));
    process_end(process, smi->signals);
}

static struct strings lines_in(struct arena *arena, int fd) {
    char *rest = arena_alloc(arena, LONGEST_ANSWER + 1, 1);
    struct strings lines = {0};
    if (pread(fd, rest, LONGEST_ANSWER, 0) <= 0)
        return lines;
    for (const char *line; (line = strsep(&rest, "\r\n"));)
        if (*line)
            LIST_PUSH(arena, &lines, line);
    return lines;
}

/* `query` is one argument. All but -L print CSV. */
static struct nvidia_answer ask(struct arena *arena, const struct nvidia_smi *smi, const char *query,
                                const char *format) {
    const char *words[] = {"nvidia-smi", query, format};
    struct command command = {.argv = {words, COUNT_OF(words) - !format, 0}};
    int output = memfd_create("nvidia-smi", MFD_CLOEXEC);
    if (output < 0)
        return (struct nvidia_answer){.failure =
                                          arena_printf(arena, "cannot be started: %s", strerror(errno))};
    /* With the job's own masker, a doubtful variable could change the device's name. */
    struct launch launch = {.env = smi->env, .masker = masker_new(arena), .log_fd = output, .copy_fd = -1};
    struct nvidia_answer answer = {0};
    struct process process;
    struct error err;
    if (process_start(&process, &command, launch, &err))
        answer.failure = arena_printf(arena, "cannot be started: %s", err.message);
    else
        await_answer(arena, smi, &process, &answer);
    answer.lines = lines_in(arena, output);
    close(output);
    return answer;
}

static struct strings fields_of(struct arena *arena, const char *line) {
    struct strings fields = {0};
    char *rest = arena_copy(arena, line);
    for (const char *field; (field = strsep(&rest, ","));)
        LIST_PUSH(arena, &fields, field + strspn(field, " "));
    return fields;
}

/* Below a card's line stand those of its slices: "  MIG 3g.20gb  Device  0: (UUID: MIG-…)". */
static void add_slices(struct arena *arena, const struct nvidia_smi *smi, struct gpus *gpus) {
    const struct nvidia_answer answer = ask(arena, smi, "-L", NULL);
    struct gpu card = {0};
    EACH (line, &answer.lines) {
        char profile[64], number[16], uuid[128];
        if (text_starts_with(*line, "GPU ")) {
            card = (struct gpu){0};
            EACH (gpu, gpus)
                card = !gpu->card && strstr(*line, gpu->uuid) ? *gpu : card;
        } else if (card.uuid &&
                   sscanf(*line, " MIG %63s Device %15[0-9]: (UUID: %127[^)])", profile, number, uuid) == 3) {
            LIST_PUSH(arena, gpus,
                      (struct gpu){arena_printf(arena, "%s:%s", card.index, number), arena_copy(arena, uuid),
                                   arena_printf(arena, "%s MIG %s", card.model, profile), card.driver,
                                   .card = card.uuid});
        }
    }
}

struct nvidia_answer nvidia_list(struct arena *arena, const struct nvidia_smi *smi, struct gpus *gpus) {
    const struct nvidia_answer answer =
        ask(arena, smi, "--query-gpu=index,uuid,name,driver_version", "--format=csv,noheader");
    EACH (line, &answer.lines) {
        const struct strings fields = fields_of(arena, *line);
        if (fields.count == 4 && isdigit((unsigned char)*fields.items[0]) && *fields.items[1] != '[')
            LIST_PUSH(
                arena, gpus,
                (struct gpu){fields.items[0], fields.items[1], fields.items[2], .driver = fields.items[3]});
    }
    if (gpus->count)
        add_slices(arena, smi, gpus);
    return answer;
}

bool nvidia_read(struct arena *arena, const struct nvidia_smi *smi, const struct gpus *gpus,
                 struct gpu_reading *reading) {
    const struct nvidia_answer answer =
        ask(arena, smi, "--query-gpu=uuid,clocks.sm,temperature.gpu,clocks_throttle_reasons.active",
            "--format=csv,noheader,nounits");
    bool is_listed = false;
    EACH (line, &answer.lines) {
        const struct strings fields = fields_of(arena, *line);
        EACH (gpu, gpus) {
            if (fields.count != 4 || !text_equal(fields.items[0], gpu->card ? gpu->card : gpu->uuid))
                continue;
            /* What a card does not support reads "[N/A]", and so 0. */
            const unsigned long reasons = strtoul(fields.items[3], NULL, 16);
            unsigned throttles = reasons & (SOFTWARE_THERMAL | HARDWARE_THERMAL) ? THROTTLE_HEAT : 0;
            throttles |= reasons & POWER_BRAKE ? THROTTLE_POWER_BRAKE : 0;
            throttles |= !throttles && reasons & HARDWARE_SLOWDOWN ? THROTTLE_HARDWARE : 0;
            gpu_reading_add(reading, (struct gpu_reading){(int)strtol(fields.items[1], NULL, 10),
                                                          (int)strtol(fields.items[2], NULL, 10), throttles});
            is_listed = true;
        }
    }
    return is_listed;
}

/* The processes of a MIG slice are listed under its card, with those of every other slice. So none is added.
 */
void nvidia_add_users(struct arena *arena, const struct nvidia_smi *smi, const struct gpus *gpus,
                      struct gpu_users *users) {
    const struct nvidia_answer answer =
        ask(arena, smi, "--query-compute-apps=gpu_uuid,pid,process_name", "--format=csv,noheader");
    EACH (line, &answer.lines) {
        const struct strings fields = fields_of(arena, *line);
        EACH (gpu, gpus)
            if (fields.count >= 3 && text_equal(fields.items[0], gpu->uuid))
                LIST_PUSH(arena, users,
                          (struct gpu_user){strtol(fields.items[1], NULL, 10), path_name(fields.items[2])});
    }
}
