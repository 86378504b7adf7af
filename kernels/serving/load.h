/* The benchmark's rounds: a warm-up wide enough for every worker, and then the timed ones. */
#ifndef KERNLAP_SERVING_LOAD_H
#define KERNLAP_SERVING_LOAD_H

#include "client.h"
#include "completion.h"
#include "prompts.h"

struct load {
    struct targets entrances; /* which take the requests in turn: the router, or else the workers */
    struct targets behind;    /* listed workers behind the router */
    struct request_form form;
    struct prompts prompts;
    int batch, workers, warmup_rounds, rounds;
    double timeout;
};

struct rounds {
    LIST_OF(struct round);
};

/* Returns NULL, or why it stopped. One failed request stops it, as the rest would then have run at less load.
 */
const char *load_run(struct arena *arena, struct client *client, const struct load *load,
                     struct rounds *timed);

#endif
