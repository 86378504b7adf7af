#include "device/pool.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"

/* Waking a sleeping thread takes tens of microseconds, so one stays awake over the gap between two calls. */
#define AWAKE_SECONDS 2e-3

struct worker {
    struct pool *pool;
    size_t thread;
    pthread_t handle;
};

struct pool {
    struct worker *workers; /* indexed by thread; 0 is the caller */
    size_t threads;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t rounds_started, rounds_finished, workers_busy, next_task;
    pool_task *task; /* NULL tells the workers to end */
    void *context;
    size_t task_count;
    cpu_set_t unpinned;
};

static void await_round(struct pool *pool, atomic_size_t *counter, size_t round) {
    double bedtime = clock_seconds() + AWAKE_SECONDS;
    while (clock_seconds() < bedtime) {
        if (*counter == round)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    while (*counter != round)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static size_t announce_round(struct pool *pool, atomic_size_t *counter) {
    pthread_mutex_lock(&pool->lock);
    size_t round = ++*counter;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    return round;
}

static void take_tasks(struct pool *pool, size_t thread) {
    for (size_t task = thread; task < pool->task_count; task = pool->next_task++)
        pool->task(pool->context, task, thread);
}

static void *work(void *argument) {
    const struct worker *worker = argument;
    struct pool *pool = worker->pool;
    for (size_t round = 1;; round++) {
        await_round(pool, &pool->rounds_started, round);
        if (!pool->task)
            return NULL;
        take_tasks(pool, worker->thread);
        if (--pool->workers_busy == 0)
            announce_round(pool, &pool->rounds_finished);
    }
}

int pool_start(struct arena *arena, struct pool **started, size_t threads, struct error *err) {
    struct pool *pool = ARENA_NEW(arena, struct pool);
    pool->workers = ARENA_ARRAY(arena, struct worker, threads);
    pool->workers[0].handle = pthread_self();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    for (pool->threads = 1; pool->threads < threads; pool->threads++) {
        struct worker *worker = &pool->workers[pool->threads];
        *worker = (struct worker){.pool = pool, .thread = pool->threads};
        int cause = pthread_create(&worker->handle, NULL, work, worker);
        if (cause) {
            pool_stop(pool);
            return fail_system(err, "cannot start %zu threads: %s", threads, strerror(cause));
        }
    }
    *started = pool;
    return 0;
}

void pool_stop(struct pool *pool) {
    pool->task = NULL;
    announce_round(pool, &pool->rounds_started);
    for (size_t thread = 1; thread < pool->threads; thread++)
        pthread_join(pool->workers[thread].handle, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

int pool_pin(struct pool *pool, const int *cpus, struct error *err) {
    if (sched_getaffinity(0, sizeof pool->unpinned, &pool->unpinned))
        return fail_system(err, "cannot list the usable CPUs: %s", strerror(errno));
    for (size_t thread = 0; thread < pool->threads; thread++) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpus[thread], &one);
        int cause = pthread_setaffinity_np(pool->workers[thread].handle, sizeof one, &one);
        if (cause) {
            pool_unpin(pool);
            return fail_system(err, "cannot pin a thread to CPU %d: %s", cpus[thread], strerror(cause));
        }
    }
    return 0;
}

void pool_unpin(struct pool *pool) {
    for (size_t thread = 0; thread < pool->threads; thread++)
        pthread_setaffinity_np(pool->workers[thread].handle, sizeof pool->unpinned, &pool->unpinned);
}

void pool_run(struct pool *pool, pool_task *task, void *context, size_t count) {
    pool->task = task;
    pool->context = context;
    pool->task_count = count;
    pool->next_task = pool->threads;
    pool->workers_busy = pool->threads - 1;
    size_t round = announce_round(pool, &pool->rounds_started);
    take_tasks(pool, 0);
    if (pool->threads > 1)
        await_round(pool, &pool->rounds_finished, round);
}
