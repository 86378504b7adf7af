#include "run/lanes.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/program.h"
#include "results/results.h"
#include "run/suite_run.h"

#define POLL_SECONDS 0.02

enum { LONGEST_REASON = 512 };

/* What a lane tells the job of a task, in memory that they share. */
struct task_news {
    atomic_int owner; /* the lane's number from 1, or 0 while the task is free */
    bool is_told, started;
    int attempts, next_build, device_faults;
    enum status status;
    char reason[LONGEST_REASON];
};

struct lane_news {
    char fault[LONGEST_REASON];
    bool has_error;
    struct error error;
    size_t files_named;
};

/* One turn of all the lanes. The arrays go by task, or by lane. */
struct heat {
    struct job_state *state;
    const struct lane_work *work;
    size_t task_count;
    bool *is_open;
    size_t *leader; /* the task whose lane each must share */
    struct task_news *tasks;
    struct lane_news *lanes;
};

struct lanes lanes_of(struct arena *arena, const struct device_view *view, const struct gpus *listed) {
    const struct visible_devices devices = device_view_resolve(arena, view, listed);
    struct lanes lanes = {.variable = device_view_variable(view, listed), .view = *view};
    EACH (device, &devices) {
        const struct gpu *first = lanes.count ? lanes.items[0].device.gpu : NULL;
        /* A unit may land on any lane, so on another model its time would jump from night to night. */
        if (listed->count && !device->gpu)
            say("warning: the host does not list the GPU %s, so it gets no unit", device->name);
        else if (first && !text_equal(first->model, device->gpu->model))
            say("warning: the GPU %s is a %s and not a %s, so it gets no unit", device->name,
                device->gpu->model, first->model);
        else
            LIST_PUSH(arena, &lanes, (struct lane){.device = *device});
    }
    if (devices.count < 2) {
        say("note: this job sees %s, so its units run one at a time", devices.count ? "one GPU" : "no GPU");
        lanes.count = 0;
    }
    return lanes;
}

static bool can_spread(const struct job_state *state, const struct task *task) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct unit *unit = side == SIDE_HEAD ? task->unit : task->terms.base;
        if (!unit)
            continue;
        const struct device_view view = job_view_of(state, unit, side);
        if (!device_views_equal(state->arena, &view, &state->lanes.view))
            return false;
    }
    return true;
}

/* Units that leave their results under one name would take each other's, so they take turns in one lane. */
static void find_leaders(struct heat *heat) {
    struct map by_file = {.arena = heat->state->arena};
    size_t followers = 0;
    for (size_t i = 0; i < heat->task_count; i++) {
        const char *file = heat->work->first[i].unit->output.pattern;
        heat->leader[i] = i;
        if (!file || text_equal(file, "stdout") || map_add(&by_file, file, &heat->leader[i]))
            continue;
        heat->leader[i] = *(size_t *)map_get(&by_file, file);
        followers++;
    }
    if (followers)
        say("note: %zu unit%s must wait for one that has the same \"results\"; put ${variant} and the axes "
            "in that name",
            followers, plural(followers));
}

/* A lane measures its pairs in rounds, so it must know its tasks from the start. */
static void deal_pairs(struct heat *heat) {
    const struct lanes *lanes = &heat->state->lanes;
    double *loads = ARENA_ARRAY(heat->state->arena, double, lanes->count);
    for (size_t lane = 0; lane < lanes->count; lane++)
        loads[lane] = lanes->items[lane].fault ? INFINITY : 0;
    for (size_t i = 0; i < heat->task_count; i++) {
        atomic_int *owner = &heat->tasks[heat->leader[i]].owner;
        size_t lightest = 0;
        for (size_t lane = 1; lane < lanes->count; lane++)
            lightest = loads[lane] < loads[lightest] ? lane : lightest;
        if (!heat->is_open[i])
            continue;
        if (!*owner)
            *owner = (int)lightest + 1;
        loads[*owner - 1] += heat->work->first[i].unit->estimate_seconds;
    }
}

static bool takes(struct heat *heat, size_t task, int number) {
    int owner = 0;
    return heat->is_open[task] &&
           (atomic_compare_exchange_strong(&heat->tasks[heat->leader[task]].owner, &owner, number) ||
            owner == number);
}

static void tell_of_task(struct heat *heat, size_t place) {
    const struct task *task = &heat->work->first[place];
    struct task_news *news = &heat->tasks[place];
    news->started = task->started;
    news->attempts = task->attempts;
    news->next_build = task->next_build;
    news->status = task->result.status;
    news->device_faults = task->device_faults;
    snprintf(news->reason, sizeof news->reason, "%s",
             task->result.reason ? text_shorten(heat->state->arena, task->result.reason, LONGEST_REASON - 4)
                                 : "");
    news->is_told = true;
}

static int measure_each_once(struct heat *heat, int number, struct error *err) {
    for (size_t i = 0; i < heat->task_count && !job_must_stop(heat->state); i++) {
        struct task *task = &heat->work->first[i];
        if (!takes(heat, i, number)) {
            progress_task_ended(&heat->state->progress, task, 0);
            continue;
        }
        if (task_run_once(heat->state, task, err))
            return -1;
        tell_of_task(heat, i);
    }
    return 0;
}

static int measure_pairs(struct heat *heat, int number, struct error *err) {
    const struct lane_work *work = heat->work;
    for (size_t i = 0; i < heat->task_count; i++)
        work->first[i].next_build = takes(heat, i, number) ? work->build : 0;
    const int result = rounds_run(heat->state, work->first, work->end, work->build, work->until, err);
    for (size_t i = 0; i < heat->task_count; i++)
        if (takes(heat, i, number))
            tell_of_task(heat, i);
    return result;
}

static _Noreturn void be_lane(struct heat *heat, size_t place) {
    struct job_state *state = heat->state;
    struct lane_news *news = &heat->lanes[place];
    const struct visible_device *device = &state->lanes.items[place].device;
    state->lane = &state->lanes.items[place];
    for (int side = 0; side < SIDE_COUNT; side++)
        pairs_set(state->arena, &state->sides[side].overlay.variables, state->lanes.variable, device->name);
    state->watch.gpus = (struct gpus){0};
    state->watch.before = (struct gpu_look){0};
    if (device->gpu)
        LIST_PUSH(state->arena, &state->watch.gpus, *device->gpu);
    progress_enter_lane(device->gpu ? device->gpu->index : device->name);
    news->has_error =
        check_health(state, heat->work->first->fixture, &news->error) ||
        (heat->work->build ? measure_pairs : measure_each_once)(heat, (int)place + 1, &news->error);
    news->files_named = state->files_named;
    if (job_has_failed(state))
        snprintf(news->fault, sizeof news->fault, "%s",
                 text_shorten(state->arena, state->stopped, LONGEST_REASON - 4));
    _exit(0);
}

/* Waits for them all, and passes on a signal that was sent to run-shard alone. */
static void await_lanes(struct heat *heat, pid_t *children) {
    struct job_state *state = heat->state;
    bool is_passed_on = false;
    for (size_t running = 1; running;) {
        signals_wait(state->signals, -1, clock_seconds() + POLL_SECONDS);
        running = 0;
        for (size_t lane = 0; lane < state->lanes.count; lane++) {
            int status = 0;
            if (children[lane] && waitpid(children[lane], &status, WNOHANG) != 0)
                children[lane] = 0;
            if (status)
                snprintf(heat->lanes[lane].fault, LONGEST_REASON,
                         "the process that ran its units was killed");
            if (children[lane] && state->signals->received && !is_passed_on)
                kill(children[lane], state->signals->received);
            running += children[lane] != 0;
        }
        is_passed_on = state->signals->received;
    }
}

static int run_heat(struct heat *heat, struct error *err) {
    struct job_state *state = heat->state;
    pid_t *children = ARENA_ARRAY(state->arena, pid_t, state->lanes.count);
    const pid_t job = getpid();
    int result = 0;
    if (heat->work->build)
        deal_pairs(heat);
    for (size_t lane = 0; lane < state->lanes.count && result == 0; lane++) {
        if (state->lanes.items[lane].fault)
            continue;
        const pid_t child = fork();
        if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != job))
            _exit(0);
        if (child == 0)
            be_lane(heat, lane);
        if (child < 0)
            result = fail_system(err, "cannot start a process: %s", strerror(errno));
        children[lane] = child > 0 ? child : 0;
    }
    await_lanes(heat, children);
    return result;
}

/* Returns whether any lane is left. */
static bool take_lane_news(struct heat *heat, int *result, struct error *err) {
    struct job_state *state = heat->state;
    const char *last_fault = NULL;
    bool is_any_left = false;
    for (size_t place = 0; place < state->lanes.count; place++) {
        const struct lane_news *news = &heat->lanes[place];
        struct lane *lane = &state->lanes.items[place];
        state->files_named = news->files_named > state->files_named ? news->files_named : state->files_named;
        if (news->has_error && *result == 0) {
            *err = news->error;
            *result = -1;
        }
        if (*news->fault) {
            lane->fault = arena_copy(state->arena, news->fault);
            say("warning: the GPU %s gets no more units: %s", lane->device.name, lane->fault);
        }
        last_fault = lane->fault ? lane->fault : last_fault;
        is_any_left |= !lane->fault;
    }
    if (!is_any_left && !job_must_stop(state))
        state->stopped = last_fault;
    return is_any_left;
}

/* The journal has the pairs that the lanes measured. */
static int reload_pairs(struct heat *heat, struct error *err) {
    struct job_state *state = heat->state;
    struct map by_unit = {.arena = state->arena};
    struct results results;
    if (results_load(state->arena, &results, state->plan, state->results, &state->job, err))
        return -1;
    EACH (outcome, &results.record.outcomes)
        if (text_equal(outcome->node, state->agenda.shard.node))
            map_add(&by_unit, outcome->unit.id, outcome);
    for (struct task *task = heat->work->first; task < heat->work->end; task++) {
        task->pairing = ((const struct outcome *)map_get(&by_unit, task->unit->key.id))->pairing;
        task->samples = (struct sample_table){0};
        if (task->terms.base)
            samples_update(state->arena, &task->samples, &task->pairing, &task->terms.base->key,
                           &task->unit->key);
    }
    return 0;
}

/* Returns whether a task is left for the other lanes. One that was running when its lane failed gets one more
 * try, and no third, as it may be what kills a GPU. */
static bool take_task_news(struct heat *heat) {
    struct job_state *state = heat->state;
    bool is_any_open = false;
    for (size_t i = 0; i < heat->task_count; i++) {
        const struct task_news *news = &heat->tasks[i];
        const int owner = heat->tasks[heat->leader[i]].owner;
        struct task *task = &heat->work->first[i];
        const bool was_stranded = !owner || state->lanes.items[owner - 1].fault;
        if (!heat->is_open[i])
            continue;
        const bool met_fault = news->device_faults > task->device_faults;
        if (news->is_told) {
            task->started = news->started;
            task->attempts = news->attempts;
            task->next_build = news->next_build;
            task->device_faults = news->device_faults;
            task->result = (struct explained_status){
                news->status, *news->reason ? arena_copy(state->arena, news->reason) : NULL};
        }
        const bool is_unfinished =
            !news->is_told || (heat->work->build && task->next_build == heat->work->build);
        heat->is_open[i] = was_stranded && (met_fault ? task->device_faults == 1 : is_unfinished);
        /* What a lane has left undecided must not start again outside the lanes. */
        if (heat->work->build && (heat->is_open[i] || task->next_build == heat->work->build))
            task->next_build = heat->is_open[i] ? heat->work->build : 0;
        if (!heat->is_open[i] && !heat->work->build)
            progress_task_ended(&state->progress, task, 0);
        is_any_open |= heat->is_open[i];
    }
    return is_any_open;
}

int lanes_run(struct job_state *state, const struct lane_work *work, struct error *err) {
    struct heat heat = {state, work, .task_count = (size_t)(work->end - work->first)};
    const size_t task_bytes = heat.task_count * sizeof *heat.tasks;
    const size_t bytes = task_bytes + state->lanes.count * sizeof *heat.lanes;
    heat.is_open = ARENA_ARRAY(state->arena, bool, heat.task_count);
    heat.leader = ARENA_ARRAY(state->arena, size_t, heat.task_count);
    for (size_t i = 0; i < heat.task_count; i++)
        heat.is_open[i] = work->first[i].next_build == work->build && can_spread(state, &work->first[i]);
    find_leaders(&heat);
    heat.lanes = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (heat.lanes == MAP_FAILED)
        return fail_system(err, "cannot spread the units: %s", strerror(errno));
    heat.tasks = (struct task_news *)(heat.lanes + state->lanes.count);
    int result = 0;
    for (bool goes_on = true; goes_on && result == 0 && !job_must_stop(state);) {
        memset(heat.lanes, 0, bytes);
        result = run_heat(&heat, err);
        state->latest_date = date_now() > state->latest_date ? date_now() : state->latest_date;
        const bool has_lanes = take_lane_news(&heat, &result, err);
        goes_on = take_task_news(&heat) && has_lanes;
        if (result == 0 && work->build)
            result = reload_pairs(&heat, err);
    }
    munmap(heat.lanes, bytes);
    return result;
}
