/* Sends completion requests, all of a round at once, each over a connection of its own. A server may close
 * a kept connection just as it is used again, as vLLM does after five idle seconds. That cannot be told from
 * a worker's death, which sending the request again would hide. */
#ifndef KERNLAP_SERVING_CLIENT_H
#define KERNLAP_SERVING_CLIENT_H

#include "completion.h"

/* Not "..._TOKEN": run-shard keeps kernlap's tokens from the commands that it runs. */
#define KEY_VARIABLE "KERNLAP_SERVING_API_KEY"

struct target {
    const char *url, *key;
};

struct targets {
    LIST_OF(struct target);
};

struct exchange {
    const struct target *target;
    const char *body;

    const char *fault; /* NULL if a completion came back; never holds the key */
    bool hopeless;     /* waiting would not mend the fault */
    double seconds;
    struct completion completion;
};

struct round {
    LIST_OF(struct exchange);
    double seconds; /* until the last reply */
};

struct client {
    void *multi;
};

/* Checks the URL and takes the key from the environment. Sends nothing. */
int target_prepare(struct arena *arena, struct target *target, const char *url, struct error *err);

struct client client_open(void);
void client_close(struct client *client);

/* Returns when every request has ended, each within `timeout` seconds. None is ever sent twice. */
void client_send(struct arena *arena, struct client *client, struct round *round, double timeout);

/* "2 of 8 requests failed; the first: ...", or NULL. */
const char *round_fault(struct arena *arena, const struct round *round);

#endif
