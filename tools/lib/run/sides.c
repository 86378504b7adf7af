#include "run/sides.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "checkout/checkout.h"

/* A re-run may land on a runner with another workspace, so a checkout is known by its contents and not by its
 * path. Of any other folder, the path is all that is known. */
static struct measured_code identify(struct arena *arena, const struct side_place *place, bool was_named) {
    const struct checkout checkout = checkout_read(arena, place->folder);
    uint64_t code = hash_add(HASH_START, was_named ? place->folder : NULL);
    if (checkout.commit)
        code = hash_add(hash_add(HASH_START, checkout.code), place->folder + strlen(checkout.top));
    return (struct measured_code){.commit = checkout.commit,
                                  .dirty = checkout.dirty,
                                  .files = hash_text(arena, code),
                                  .variables = hash_text(arena, pairs_hash(HASH_START, &place->given))};
}

static int resolve(struct arena *arena, struct side_place *place, const struct side_options *options,
                   const char *name, struct error *err) {
    const char *folder = options->folder ? options->folder : ".";
    char *absolute = realpath(arena_printf(arena, "%s/", folder), NULL);
    if (!absolute)
        return fail_input(err, "--%s-dir %s: %s", name, folder, strerror(errno));
    place->folder = arena_copy(arena, absolute);
    free(absolute);
    if (pairs_parse(arena, &place->given, &options->env, arena_printf(arena, "--%s-env", name), err))
        return -1;
    if (options->folder)
        pairs_set(arena, &place->overlay.variables, "PWD", place->folder);
    place->code = identify(arena, place, options->folder != NULL);
    return 0;
}

int sides_resolve(struct arena *arena, struct side_place places[SIDE_COUNT],
                  const struct side_options options[SIDE_COUNT], bool paired, struct error *err) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct side_place *place = &places[side];
        *place = (struct side_place){0};
        if (!paired && (options[side].folder || options[side].env.count))
            return fail_input(err, "--%s-%s needs a plan that was made with --paired", side_names[side],
                              options[side].folder ? "dir" : "env");
        if ((paired || side == SIDE_HEAD) && resolve(arena, place, &options[side], side_names[side], err))
            return -1;
        if (paired)
            pairs_set(arena, &place->overlay.variables, "KERNLAP_SIDE", side_names[side]);
        pairs_set_all(arena, &place->overlay.variables, &place->given);
    }
    return 0;
}
