#include "run/sides.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int resolve(struct arena *arena, struct side_place *place, const struct side_options *options,
                   const char *name, struct error *err) {
    pairs_set(arena, &place->env, "KERNLAP_SIDE", name);
    if (options->folder) {
        char *absolute = realpath(arena_printf(arena, "%s/", options->folder), NULL);
        if (!absolute)
            return fail_input(err, "--%s-dir %s: %s", name, options->folder, strerror(errno));
        place->folder = arena_copy(arena, absolute);
        free(absolute);
        pairs_set(arena, &place->env, "PWD", place->folder);
    }
    EACH (setting, &options->env) {
        size_t length = strcspn(*setting, "=");
        /* It is not quoted, because it may be the second line of a key. */
        if (!length || !(*setting)[length])
            return fail_input(err, "--%s-env number %td: write it as NAME=VALUE", name,
                              setting - options->env.items + 1);
        pairs_set(arena, &place->env, arena_copy_bytes(arena, *setting, length), *setting + length + 1);
    }
    return 0;
}

int sides_resolve(struct arena *arena, struct side_place places[SIDE_COUNT],
                  const struct side_options options[SIDE_COUNT], bool paired, struct error *err) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        places[side] = (struct side_place){0};
        if (!paired && (options[side].folder || options[side].env.count))
            return fail_input(err, "--%s-%s needs a plan that was made with --paired", side_names[side],
                              options[side].folder ? "dir" : "env");
        if (paired && resolve(arena, &places[side], &options[side], side_names[side], err))
            return -1;
    }
    return 0;
}
