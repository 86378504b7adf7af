/* Starting a server, and waiting until it can serve. */
#ifndef KERNLAP_SERVING_READINESS_H
#define KERNLAP_SERVING_READINESS_H

#include "load.h"

/* Waits until every URL of the load gives a completion: an open port or a health page says nothing of the
 * model. `command`, which may be NULL, is started first and left running. Returns NULL, or why it gave up. */
const char *server_await(struct arena *arena, struct client *client, const struct load *load,
                         const char *command, double seconds);

#endif
