#include "readiness.h"

#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "net/url.h"

#define FIRST_PAUSE 0.05
#define LONGEST_PAUSE 2.0
/* A probe is cut short after this, so that a server that dies behind a silent router is still noticed. */
#define LONGEST_PROBE MINUTE
#define SHORTEST_PROBE 1.0

static struct round probe(struct arena *arena, struct client *client, const struct load *load,
                          double timeout) {
    const char *body = probe_body(arena, load->form.model);
    struct round round = {0};
    EACH (target, &load->entrances)
        LIST_PUSH(arena, &round, (struct exchange){.target = target, .body = body});
    EACH (target, &load->behind)
        LIST_PUSH(arena, &round, (struct exchange){.target = target, .body = body});
    client_send(arena, client, &round, fmax(fmin(timeout, LONGEST_PROBE), SHORTEST_PROBE));
    return round;
}

static const char *start_server(struct arena *arena, struct client *client, const struct load *load,
                                const char *command, pid_t *server) {
    /* Or the new one would fail to bind, and one left over from another commit would be measured. */
    struct round round = probe(arena, client, load, SHORTEST_PROBE);
    EACH (exchange, &round)
        if (!exchange->fault)
            return arena_printf(arena, "%s serves already, before the command was started",
                                url_origin(arena, exchange->target->url));
    char *arguments[] = {"bash", "-eo", "pipefail", "-c", arena_copy(arena, command), NULL};
    int cause = posix_spawnp(server, arguments[0], NULL, NULL, arguments, environ);
    return cause ? arena_printf(arena, "cannot start bash: %s", strerror(cause)) : NULL;
}

/* A command that ends well may have left its server running, as `docker run -d` does. */
static const char *server_fault(struct arena *arena, pid_t server) {
    int status;
    if (!server || waitpid(server, &status, WNOHANG) != server || !status)
        return NULL;
    return WIFSIGNALED(status)
               ? arena_printf(arena, "the server's command was killed by signal %d", WTERMSIG(status))
               : arena_printf(arena, "the server's command exited with status %d", WEXITSTATUS(status));
}

const char *server_await(struct arena *arena, struct client *client, const struct load *load,
                         const char *command, double seconds) {
    double deadline = clock_seconds() + seconds, pause = FIRST_PAUSE;
    pid_t server = 0;
    const char *fault = command ? start_server(arena, client, load, command, &server) : NULL;
    while (!fault) {
        struct round round = probe(arena, client, load, deadline - clock_seconds());
        const char *unready = round_fault(arena, &round);
        if (!unready)
            return NULL;
        EACH (exchange, &round)
            if (exchange->hopeless)
                return exchange->fault;
        if (clock_seconds() >= deadline)
            return arena_printf(arena, "not ready after %s: %s", duration_text(arena, seconds), unready);
        clock_sleep(fmax(fmin(pause, deadline - clock_seconds()), 0));
        pause = fmin(1.5 * pause, LONGEST_PAUSE);
        fault = server_fault(arena, server);
    }
    return fault;
}
