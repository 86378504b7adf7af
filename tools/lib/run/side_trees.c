#include "run/side_trees.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/draft.h"
#include "base/hash.h"
#include "checkout/own_paths.h"

struct tree side_tree(struct arena *arena, const struct project *project, enum side side) {
    return (struct tree){path_join(arena, project->cache, side_names[side]), project->top};
}

struct side_options side_tree_options(struct arena *arena, const struct project *project, enum side side) {
    const char *folder = side_tree(arena, project, side).folder;
    return (struct side_options){.folder = arena_printf(arena, "%s%s", folder, project->below),
                                 .env = own_paths_variables(arena, project, folder),
                                 .state = arena_printf(arena, "%s.state", folder)};
}

int side_tree_carry(struct arena *arena, const struct project *project, enum side side, const char *commit,
                    const struct strings *paths, struct error *err) {
    const struct tree tree = side_tree(arena, project, side);
    struct strings from_top = {0};
    EACH (path, paths)
        LIST_PUSH(arena, &from_top, arena_printf(arena, ".%s/%s", project->below, *path));
    return tree_carry(arena, &tree, commit, &from_top, err);
}

static void add_texts(struct arena *arena, struct strings *texts, const struct command *command,
                      const struct pairs *variables) {
    if (command->script)
        LIST_PUSH(arena, texts, command->script);
    EACH (word, &command->argv)
        LIST_PUSH(arena, texts, *word);
    EACH (variable, variables)
        LIST_PUSH(arena, texts, arena_printf(arena, "%s=%s", variable->key, variable->value));
}

/* All the words and variables with which a side is set up. */
static struct strings setup_texts(struct arena *arena, const struct fixtures *fixtures) {
    struct strings texts = {0};
    EACH (fixture, fixtures)
        add_texts(arena, &texts, &fixture->setup, &fixture->env);
    return texts;
}

/* What another setup has built would pass for this one's work, though it is of other code or flags. */
int side_tree_clean(struct arena *arena, const struct project *project, enum side side,
                    const struct fixtures *fixtures, bool always, struct error *err) {
    const struct tree tree = side_tree(arena, project, side);
    const struct strings texts = setup_texts(arena, fixtures);
    const char *setup = hash_text(arena, hash_add(HASH_START, strings_join(arena, &texts, "\n")));
    const char *note = arena_printf(arena, "%s.setup", tree.folder);
    struct text earlier = {.arena = arena};
    if (!always && file_read(&earlier, note, PATH_MAX, &(struct error){0}) == 0 &&
        text_equal(earlier.bytes, setup))
        return 0;
    folder_remove(side_tree_options(arena, project, side).state);
    return tree_clean(arena, &tree, err) ? -1 : file_replace(note, setup, strlen(setup), err);
}

const char *plan_path_into_checkout(struct arena *arena, const struct project *project,
                                    const struct plan *plan) {
    struct strings texts = setup_texts(arena, &plan->fixtures);
    EACH (shard, &plan->shards)
        EACH (unit, &shard->units)
            add_texts(arena, &texts, &unit->command, &unit->env);
    EACH (text, &texts)
        if (!text_equal(*text, own_paths_relative(arena, project, *text)) ||
            (getenv("GITHUB_WORKSPACE") && strstr(*text, "GITHUB_WORKSPACE")))
            return *text;
    return NULL;
}
