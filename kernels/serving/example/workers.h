/* Pretend model workers behind a round-robin router. They wait where real ones would compute. */
#ifndef KERNLAP_SERVING_EXAMPLE_WORKERS_H
#define KERNLAP_SERVING_EXAMPLE_WORKERS_H

#include <pthread.h>
#include <stdbool.h>

#include "base/arena.h"

struct worker {
    bool started;
    double warm_at; /* clock_seconds */
    int active;
};

struct workers {
    int count;
    double cold_seconds, token_seconds;
    pthread_mutex_t lock;
    struct worker *items;
    int next;
};

struct service {
    int worker;
    bool cold; /* it had to wait for the worker's start */
};

void workers_prepare(struct arena *arena, struct workers *workers);

/* Returns when the next worker would have made that many tokens. */
struct service workers_generate(struct workers *workers, int tokens);

#endif
