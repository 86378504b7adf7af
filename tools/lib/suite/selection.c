#include "suite/selection.h"

#include <string.h>

static const char *axis_name(struct arena *arena, const char *override) {
    return arena_copy_bytes(arena, override, strcspn(override, "="));
}

int selection_axis_overrides(struct arena *arena, struct map *overrides, const struct selection *selection,
                             struct error *err) {
    *overrides = (struct map){.arena = arena};
    EACH (override, &selection->axes) {
        const char *equals = strchr(*override, '=');
        struct strings *values = ARENA_NEW(arena, struct strings);
        *values = strings_split(arena, equals ? text_valid_utf8(arena, equals + 1) : "");
        if (!values->count || equals == *override)
            return fail_input(err, "--axis \"%s\": write it as NAME=A,B", *override);
        if (!map_add(overrides, axis_name(arena, *override), values))
            return fail_input(err, "--axis \"%s\": that axis is given twice", *override);
    }
    return 0;
}

/* The names by which one option can pick a unit. */
typedef struct strings names_of(struct arena *arena, struct unit *unit);

static struct strings platform_of(struct arena *arena, struct unit *unit) {
    (void)arena;
    return (struct strings){&unit->key.platform, 1, 1};
}

static struct strings variant_of(struct arena *arena, struct unit *unit) {
    (void)arena;
    return (struct strings){&unit->key.variant, 1, 1};
}

static struct strings tags_of(struct arena *arena, struct unit *unit) {
    (void)arena;
    return unit->tags;
}

static struct strings axes_of(struct arena *arena, struct unit *unit) {
    struct strings names = {0};
    EACH (param, &unit->key.params)
        LIST_PUSH(arena, &names, param->key);
    return names;
}

static int require_all(struct arena *arena, const struct units *units, const char *option,
                       const struct strings *wanted, names_of *names, struct error *err) {
    struct map seen = {.arena = arena};
    struct strings known = {0};
    if (!wanted->count)
        return 0;
    EACH (unit, units) {
        struct strings own = names(arena, unit);
        EACH (name, &own)
            if (map_add(&seen, *name, *name))
                LIST_PUSH(arena, &known, *name);
    }
    EACH (name, wanted)
        if (!map_get(&seen, *name))
            return fail_input(err, "%s \"%s\" matches nothing%s", option, *name,
                              text_suggest(arena, *name, &known));
    return 0;
}

static int narrow(struct arena *arena, struct units *units, const char *option, const struct strings *wanted,
                  names_of *names, bool lenient, struct error *err) {
    if (!lenient && require_all(arena, units, option, wanted, names, err))
        return -1;
    size_t kept = 0;
    EACH (unit, units) {
        struct strings own = names(arena, unit);
        bool selected = !wanted->count;
        EACH (name, &own)
            selected |= strings_contain(wanted, *name);
        if (selected)
            units->items[kept++] = *unit;
    }
    units->count = kept;
    return 0;
}

int selection_apply(struct arena *arena, struct units *units, const struct selection *selection,
                    struct error *err) {
    struct strings axes = {0};
    EACH (override, &selection->axes)
        LIST_PUSH(arena, &axes, axis_name(arena, *override));
    if (narrow(arena, units, "--platform", &selection->platforms, platform_of, selection->lenient, err) ||
        narrow(arena, units, "--variants", &selection->variants, variant_of, selection->lenient, err) ||
        narrow(arena, units, "--tags", &selection->tags, tags_of, selection->lenient, err))
        return -1;
    return selection->lenient ? 0 : require_all(arena, units, "--axis", &axes, axes_of, err);
}
