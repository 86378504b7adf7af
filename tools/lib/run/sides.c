#include "run/sides.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "checkout/checkout.h"
#include "checkout/run_git.h"

static int compare_entries(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static struct strings files_below(struct arena *arena, const char *folder) {
    struct strings paths = {0};
    FTS *walk =
        fts_open((char *[]){arena_copy(arena, folder), NULL}, FTS_PHYSICAL | FTS_NOCHDIR, compare_entries);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            LIST_PUSH(arena, &paths, arena_copy(arena, entry->fts_path));
    if (walk)
        fts_close(walk);
    return paths;
}

/* Stamps the files that git does not vouch for. A benchmark's own litter counts too, which only costs a
 * resumed pair its earlier results. */
static uint64_t stamp_untracked(struct arena *arena, const char *folder, bool in_checkout,
                                const char *results) {
    struct strings paths = in_checkout ? (struct strings){0} : files_below(arena, folder);
    struct strings untracked = {0};
    if (in_checkout)
        untracked = git_fields(arena, folder, GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"));
    EACH (path, &untracked)
        LIST_PUSH(arena, &paths, path_join(arena, folder, *path));
    uint64_t stamp = HASH_START;
    EACH (path, &paths) {
        struct stat file;
        if (!text_starts_with(*path, results) && lstat(*path, &file) == 0)
            stamp = hash_add(stamp, arena_printf(arena, "%s %jd %jd.%ld", *path + strlen(folder),
                                                 (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec,
                                                 file.st_mtim.tv_nsec));
    }
    return stamp;
}

/* A path into a side's own checkout is the same on both sides, wherever that lies. */
static uint64_t hash_variables(struct arena *arena, const struct pairs *variables, const char *top) {
    uint64_t hash = HASH_START;
    EACH (variable, variables) {
        const char *rest = variable->value;
        hash = hash_add(hash, variable->key);
        for (const char *path; top && top[1] && (path = strstr(rest, top)); rest = path + strlen(top))
            hash = hash_add(hash, arena_copy_bytes(arena, rest, (size_t)(path - rest)));
        hash = hash_add(hash, rest);
    }
    return hash;
}

/* A re-run may land on a runner with another workspace, so a checkout is known by its contents and not by its
 * path. Of any other folder, the path is all that is known. */
static struct measured_code identify(struct arena *arena, struct side_place *place, bool was_named,
                                     const char *results) {
    const struct checkout checkout = checkout_read(arena, place->folder);
    place->top = checkout.top ? checkout.top : place->folder;
    uint64_t code = hash_add(HASH_START, was_named ? place->folder : NULL);
    if (checkout.commit && checkout.top)
        code = hash_add(hash_add(HASH_START, checkout.code), place->folder + strlen(checkout.top));
    uint64_t untracked =
        was_named ? stamp_untracked(arena, place->folder, checkout.commit != NULL, results) : 0;
    return (struct measured_code){.untracked = hash_text(arena, untracked),
                                  .commit = checkout.commit,
                                  .dirty = checkout.dirty,
                                  .files = hash_text(arena, code),
                                  .variables =
                                      hash_text(arena, hash_variables(arena, &place->given, checkout.top))};
}

static int resolve(struct arena *arena, struct side_place *place, const struct side_options *options,
                   const char *name, const char *results, struct error *err) {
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
    place->code = identify(arena, place, options->folder != NULL, results);
    return 0;
}

int sides_resolve(struct arena *arena, struct side_place places[SIDE_COUNT],
                  const struct side_options options[SIDE_COUNT], bool paired, const char *results,
                  struct error *err) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct side_place *place = &places[side];
        *place = (struct side_place){0};
        if (!paired && (options[side].folder || options[side].env.count))
            return fail_input(err, "--%s-%s needs a plan that was made with --paired", side_names[side],
                              options[side].folder ? "dir" : "env");
        if ((paired || side == SIDE_HEAD) &&
            resolve(arena, place, &options[side], side_names[side], results, err))
            return -1;
        if (paired)
            pairs_set(arena, &place->overlay.variables, "KERNLAP_SIDE", side_names[side]);
        pairs_set_all(arena, &place->overlay.variables, &place->given);
    }
    return 0;
}
