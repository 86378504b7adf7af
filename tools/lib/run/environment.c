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

/* A list that has the entry already keeps its order. Whoever put a folder before it, such as that of a Python
 * environment before /usr/bin, meant that one to win. */
static const char *put_first(struct arena *arena, const char *entry, const char *list) {
    if (!list || !*list)
        return entry;
    const bool has_entry = strstr(arena_printf(arena, ":%s:", list), arena_printf(arena, ":%s:", entry));
    return has_entry ? list : arena_printf(arena, "%s:%s", entry, list);
}

/* A side's own variables tell it from the other, so `setup` may only lengthen a search path among them. */
static void add_from_setup(struct arena *arena, struct pairs *all, const struct overlay *side) {
    EACH (variable, &side->from_setup) {
        const char *of_side = pairs_get(&side->variables, variable->key);
        const bool is_list = text_ends_with(variable->key, "PATH") || text_equal(variable->key, "LD_PRELOAD");
        if (!of_side || (is_list && strstr(variable->value, of_side)))
            pairs_set(arena, all, variable->key, variable->value);
    }
}

char **environment_build(struct arena *arena, const struct environment *environment, const struct pairs *own,
                         const struct overlay *side, const char *stem) {
    struct pairs all = {0};
    pairs_set_all(arena, &all, &environment->inherited);
    pairs_set_all(arena, &all, &side->defaults);
    pairs_set_all(arena, &all, own);
    pairs_set_all(arena, &all, &side->variables);
    pairs_set_all(arena, &all, &side->python);
    add_from_setup(arena, &all, side);
    const char *path = pairs_get(&all, "PATH"), *tools = environment->tools;
    path = path && *path ? path : FALLBACK_PATH;
    /* A side's own PATH may be all that tells it from the other, so nothing goes before it. */
    if (tools)
        path = pairs_get(&side->variables, "PATH") ? arena_printf(arena, "%s:%s", path, tools)
                                                   : put_first(arena, tools, path);
    if (side->first_on_path)
        path = put_first(arena, side->first_on_path, path);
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
