#include "flow/culprit_notes.h"

#include "base/map.h"
#include "judge/cost.h"
#include "run/shell.h"
#include "sweep/kernel_changes.h"

enum { MOST_KERNELS = 5, LONGEST_KERNEL_NAME = 200 };

static void add_option(struct text *command, const char *name, const char *value) {
    text_add(command, arena_printf(command->arena, " --%s %s", name, shell_word(command->arena, value)));
}

static const char *reproducing_command(struct arena *arena, const struct inquiry *inquiry,
                                       const struct unit *unit, const struct suspect *suspect,
                                       const struct culprit *culprit) {
    const struct plan *plan = &inquiry->plan;
    const struct fixture *suite = fixture_of(&plan->fixtures, &unit->key);
    const bool is_command = inquiry->command.count > 0;
    struct text command = {.arena = arena};
    text_add(&command, "kernlap diff");
    if (!is_command && suite->file)
        text_add(&command, arena_printf(arena, " %s", shell_word(arena, suite->file)));
    text_add(&command,
             arena_printf(arena, " --base %.12s --head %.12s", culprit->parent, culprit_commit(culprit)));
    if (!is_command)
        add_option(&command, "platform", unit->key.platform);
    /* The culprit may know the variant by a former name. */
    if (!is_command && !unit->key.renamed_from.count)
        add_option(&command, "variants", unit->key.variant);
    EACH (axis, &unit->key.params)
        add_option(&command, "axis", arena_printf(arena, "%s=%s", axis->key, axis->value));
    if (suspect->threshold != DEFAULT_THRESHOLD && !unit->key.threshold.known && !unit->key.metrics.count)
        add_option(&command, "threshold", arena_printf(arena, "%g%%", 100 * suspect->threshold));
    if (plan->setup)
        add_option(&command, "setup", plan->setup);
    EACH (path, &suite->carry)
        add_option(&command, "carry", *path);
    EACH (path, &inquiry->carry)
        add_option(&command, "carry", *path);
    for (size_t i = 0; i < inquiry->command.count; i++)
        text_add(&command,
                 arena_printf(arena, "%s %s", i ? "" : " --", shell_word(arena, inquiry->command.items[i])));
    return command.bytes;
}

/* Several series of a unit share its profiles, which may be large. `known` has those that have been read. */
static const struct kernel_changes *changes_of(struct arena *arena, struct map *known,
                                               struct culprit *culprit, struct strings *warnings) {
    const char *key = arena_printf(arena, "%s\n%s", culprit->base_profile, culprit->head_profile);
    struct kernel_changes *changes = ARENA_NEW(arena, struct kernel_changes);
    struct error err;
    if (!map_add(known, key, changes))
        return map_get(known, key);
    if (kernel_changes_of_files(arena, changes, warnings, &(struct strings){&culprit->base_profile, 1, 1},
                                &(struct strings){&culprit->head_profile, 1, 1}, &err)) {
        *changes = (struct kernel_changes){0};
        LIST_PUSH(arena, warnings,
                  arena_printf(arena, "The profiles of commit %.10s cannot be compared: %s",
                               culprit_commit(culprit), err.message));
    }
    return changes;
}

static void add_kernels(struct arena *arena, struct map *known, struct culprit *culprit,
                        struct strings *warnings) {
    if (culprit->base_profile && culprit->head_profile) {
        const struct kernel_changes *changes = changes_of(arena, known, culprit, warnings);
        for (size_t i = 0; i < changes->count && i < MOST_KERNELS; i++) {
            const struct kernel_change *change = &changes->items[i];
            LIST_PUSH(arena, &culprit->kernels,
                      (struct changed_kernel){text_shorten(arena, change->name, LONGEST_KERNEL_NAME),
                                              change->base_us, change->head_us});
        }
    }
    culprit->base_profile = culprit->head_profile = NULL;
}

void culprits_add_notes(struct arena *arena, struct inquiry *inquiry, struct strings *warnings) {
    struct map units = {.arena = arena}, profiles = {.arena = arena};
    EACH (shard, &inquiry->plan.shards)
        EACH (unit, &shard->units)
            map_add(&units, unit->key.id, unit);
    EACH (suspect, &inquiry->suspects) {
        const struct unit *unit = map_get(&units, suspect->incident.unit_id);
        EACH (culprit, &suspect->incident.evidence.culprits) {
            /* The answers come from where benchmarks run, so no command is taken from them. */
            culprit->reproduce = unit ? reproducing_command(arena, inquiry, unit, suspect, culprit) : NULL;
            add_kernels(arena, &profiles, culprit, warnings);
        }
    }
}
