#include "history/machines.h"

#include <string.h>

enum { LONGEST_VALUE = 100 };

static const char *key_of(struct arena *arena, const struct run_mark *run, const char *platform) {
    return row_series_key(arena, &(struct row){.platform = platform, .name = run->id, .metric = run->commit});
}

/* A run's jobs may have been on several hosts. */
static void note(struct arena *arena, struct pairs *facts, const char *name, const char *value) {
    const char *known = pairs_get(facts, name);
    if (!value || (known && (strstr(known, value) || strlen(known) > LONGEST_VALUE)))
        return;
    pairs_set(arena, facts, arena_copy(arena, name),
              known ? arena_printf(arena, "%s and %s", known, value) : arena_copy(arena, value));
}

void machines_add(struct machines *machines, const struct record *record) {
    struct arena *arena = machines->by_run.arena;
    const struct run_mark run = run_mark_of(&record->run);
    EACH (job, &record->jobs) {
        const char *key = key_of(arena, &run, job->platform);
        map_add(&machines->by_run, key, ARENA_NEW(arena, struct pairs));
        struct pairs *facts = map_get(&machines->by_run, key);
        note(arena, facts, "the driver", job->host.driver);
        note(arena, facts, "the host", job->host.name);
        note(arena, facts, "the system", job->host.system);
        note(arena, facts, "the processor", job->host.cpu);
        EACH (variable, &job->host.env)
            note(arena, facts, variable->key, variable->value);
        EACH (version, &job->versions)
            note(arena, facts, version->key, version->value);
    }
}

const char *machines_change(const struct machines *machines, const char *platform,
                            const struct run_mark *before, const struct run_mark *after) {
    struct arena *arena = machines->by_run.arena;
    const struct pairs *old = map_get(&machines->by_run, key_of(arena, before, platform));
    const struct pairs *new = map_get(&machines->by_run, key_of(arena, after, platform));
    struct strings changes = {0};
    if (!old || !new)
        return NULL;
    EACH (fact, new) {
        const char *was = pairs_get(old, fact->key);
        if (was && !text_equal(was, fact->value))
            LIST_PUSH(arena, &changes,
                      arena_printf(arena, "%s changed from %s to %s", fact->key, was, fact->value));
    }
    return changes.count ? strings_join(arena, &changes, "; ")
                         : "the driver, the host and `versions` are as before";
}
