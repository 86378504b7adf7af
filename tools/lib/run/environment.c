#include "run/environment.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "actions/context.h"
#include "base/file.h"

#define RESULTS_VARIABLE "KERNLAP_RESULTS"
#define FILES_VARIABLE "KERNLAP_FILES"
#define FALLBACK_PATH "/usr/local/bin:/usr/bin:/bin"

struct pairs environment_own(struct arena *arena) {
    struct pairs all = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals)
            pairs_set(arena, &all, arena_copy_bytes(arena, *entry, (size_t)(equals - *entry)), equals + 1);
    }
    return all;
}

struct environment environment_inherit(struct arena *arena) {
    struct environment environment = {0};
    struct pairs all = environment_own(arena);
    EACH (variable, &all)
        if (!actions_is_private(variable->key) && !text_equal(variable->key, RESULTS_VARIABLE) &&
            !text_equal(variable->key, FILES_VARIABLE) && !text_equal(variable->key, SETUP_ENV_VARIABLE))
            LIST_PUSH(arena, &environment.inherited, *variable);
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        environment.tools = path_folder(arena, self);
    return environment;
}

const char *environment_get(const struct environment *environment, const struct pairs *own,
                            const char *name) {
    const char *value = pairs_get(own, name);
    return value ? value : pairs_get(&environment->inherited, name);
}

char **environment_build(struct arena *arena, const struct environment *environment, const struct pairs *own,
                         const struct overlay *side, const char *stem) {
    struct pairs all = {0};
    pairs_set_all(arena, &all, &environment->inherited);
    pairs_set_all(arena, &all, &side->defaults);
    pairs_set_all(arena, &all, own);
    pairs_set_all(arena, &all, &side->from_setup);
    pairs_set_all(arena, &all, &side->variables);
    pairs_set_all(arena, &all, &side->python);
    const char *path = pairs_get(&all, "PATH"), *tools = environment->tools;
    path = path && *path ? path : FALLBACK_PATH;
    /* A side's own PATH may be all that tells it from the other, so nothing goes before it. */
    bool last = pairs_get(&side->variables, "PATH");
    if (tools)
        path = arena_printf(arena, "%s:%s", last ? path : tools, last ? tools : path);
    if (side->first_on_path)
        path = arena_printf(arena, "%s:%s", side->first_on_path, path);
    pairs_set(arena, &all, "PATH", path);
    const char *first = side->first_on_python_path, *rest = pairs_get(&all, "PYTHONPATH");
    if (first)
        pairs_set(arena, &all, "PYTHONPATH",
                  rest && *rest ? arena_printf(arena, "%s:%s", first, rest) : first);
    if (stem) {
        pairs_set(arena, &all, RESULTS_VARIABLE, arena_printf(arena, "%s" RESULTS_ENDING, stem));
        pairs_set(arena, &all, FILES_VARIABLE, arena_printf(arena, "%s" FILES_ENDING, stem));
    }
    char **entries = ARENA_ARRAY(arena, char *, all.count + 1);
    for (size_t i = 0; i < all.count; i++)
        entries[i] = arena_printf(arena, "%s=%s", all.items[i].key, all.items[i].value);
    return entries;
}
