#include "workers.h"

#include "base/clock.h"

/* As on a GPU, batching is nearly free: it takes this many more requests to double a token's time. */
#define REQUESTS_TO_DOUBLE 32.0

void workers_prepare(struct arena *arena, struct workers *workers) {
    workers->items = ARENA_ARRAY(arena, struct worker, (size_t)workers->count);
    pthread_mutex_init(&workers->lock, NULL);
}

struct service workers_generate(struct workers *workers, int tokens) {
    pthread_mutex_lock(&workers->lock);
    struct worker *worker = &workers->items[workers->next];
    double now = clock_seconds();
    if (!worker->started)
        *worker = (struct worker){.started = true, .warm_at = now + workers->cold_seconds};
    struct service service = {workers->next, now < worker->warm_at};
    double seconds = (service.cold ? worker->warm_at - now : 0) +
                     tokens * workers->token_seconds * (1 + worker->active / REQUESTS_TO_DOUBLE);
    worker->active++;
    workers->next = (workers->next + 1) % workers->count;
    pthread_mutex_unlock(&workers->lock);

    clock_sleep(seconds);

    pthread_mutex_lock(&workers->lock);
    worker->active--;
    pthread_mutex_unlock(&workers->lock);
    return service;
}
