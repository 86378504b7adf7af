#include "run/secrets.h"

#include <stdlib.h>

#include "actions/context.h"
#include "base/map.h"
#include "base/program.h"
#include "run/environment.h"

/* It names further variables to mask, separated by commas, as a suite's `secrets` does. */
#define SECRET_NAMES_VARIABLE "KERNLAP_SECRETS"

struct gathering {
    struct arena *arena;
    struct secrets secrets;
    struct map seen; /* NAME=VALUE, as most units repeat their suite's variables */
    struct strings in_plan;
};

static void add_declared(struct arena *arena, struct strings *declared, const struct fixtures *fixtures) {
    EACH (fixture, fixtures)
        EACH (name, &fixture->secrets)
            if (!strings_contain(declared, *name))
                LIST_PUSH(arena, declared, *name);
}

static struct strings declared_by_environment(struct arena *arena) {
    const char *list = getenv(SECRET_NAMES_VARIABLE);
    struct strings names = strings_split(arena, list ? list : "");
    EACH (name, &names)
        if (actions_is_private(*name))
            say("warning: commands never inherit %s; if they need that secret, give it another name", *name);
    return names;
}

static void add_words(struct text *words, const struct unit_key *unit) {
    struct arena *arena = words->arena;
    text_add(words, arena_printf(arena, "%s\n%s\n%s\n%s\n", unit->suite, unit->platform,
                                 unit_label(arena, unit), strings_join(arena, &unit->rows, "\n")));
}

static struct variable_rules rules_of(struct arena *arena, const struct plan *plan,
                                      const struct agenda *agenda) {
    struct strings declared = declared_by_environment(arena);
    add_declared(arena, &declared, &plan->fixtures);
    add_declared(arena, &declared, &plan->paired.base_fixtures);
    struct text words = {.arena = arena};
    EACH (task, agenda) {
        add_words(&words, &task->unit->key);
        if (task->terms.base)
            add_words(&words, &task->terms.base->key);
    }
    return (struct variable_rules){declared, text_string(&words)};
}

static void add_variables(struct gathering *gathering, const struct pairs *variables, bool are_in_plan) {
    struct arena *arena = gathering->arena;
    struct secrets *secrets = &gathering->secrets;
    EACH (variable, variables) {
        /* Its own name looks like a secret's, but a log that says which variable is lacking must stay
         * legible. */
        if (text_equal(variable->key, SECRET_NAMES_VARIABLE))
            continue;
        if (!map_add(&gathering->seen, arena_printf(arena, "%s=%s", variable->key, variable->value), ""))
            continue;
        enum certainty certainty =
            mask_variable(secrets->masker, &secrets->rules, variable->key, variable->value);
        if (are_in_plan && certainty == SECRET_SURE && !strings_contain(&gathering->in_plan, variable->key))
            LIST_PUSH(arena, &gathering->in_plan, variable->key);
    }
}

struct secrets secrets_gather(struct arena *arena, const struct plan *plan, const struct agenda *agenda,
                              const struct side_place sides[SIDE_COUNT]) {
    struct gathering gathering = {
        .arena = arena, .secrets = {masker_new(arena), rules_of(arena, plan, agenda)}, .seen.arena = arena};
    EACH (fixture, &plan->fixtures)
        add_variables(&gathering, &fixture->env, true);
    EACH (fixture, &plan->paired.base_fixtures)
        add_variables(&gathering, &fixture->env, true);
    EACH (task, agenda) {
        add_variables(&gathering, &task->unit->env, true);
        if (task->terms.base)
            add_variables(&gathering, &task->terms.base->env, true);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        add_variables(&gathering, &sides[side].given, false);
    /* A command can find those that it does not inherit too, in a file or in /proc. */
    struct pairs own = environment_own(arena);
    add_variables(&gathering, &own, false);
    EACH (name, &gathering.in_plan)
        say("warning: %s is masked, but whoever can read the suite or the plan can read it there; set it in "
            "the runner's environment instead",
            *name);
    return gathering.secrets;
}
