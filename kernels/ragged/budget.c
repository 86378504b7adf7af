#include "ragged/budget.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/quantity.h"
#include "base/text.h"

static int parse_amount(int *asked, const char *text, int units, struct error *err) {
    double share = text_equal(text, "all") ? 1 : text_equal(text, "half") ? 0.5 : 0;
    if (share == 0 && count_parse(asked, text, 1, INT_MAX, err) == 0)
        return 0;
    if (share == 0 && (percent_parse(&share, text, err) || share > 1))
        return fail_input(
            err, "\"%s\" is not all, half, a count from 1, or a percentage above 0%% and up to 100%%", text);
    *asked = (int)fmax(1, floor(share * units + 1e-9));
    return 0;
}

int budget_parse(struct arena *arena, struct budget *budget, const char *text, int units, struct error *err) {
    struct strings amounts = {0};
    for (char *rest = arena_copy(arena, text); rest;)
        LIST_PUSH(arena, &amounts, strsep(&rest, "/"));
    if (amounts.count != 1 && amounts.count != PHASE_COUNT)
        return fail_input(err,
                          "\"%s\" has %zu amounts, but needs one, or one for each of dispatch/combine/"
                          "combine-bwd/dispatch-bwd",
                          text, amounts.count);
    *budget = (struct budget){.name = text};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (parse_amount(&budget->asked[phase], amounts.items[amounts.count == 1 ? 0 : phase], units, err))
            return -1;
    return 0;
}

bool budget_same_grants(const struct budget *a, const struct budget *b) {
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct grant *first = a->grants[phase], *second = b->grants[phase];
        if (first && (first->granted != second->granted || first->reserved != second->reserved))
            return false;
    }
    return true;
}

const char *grant_text(struct arena *arena, const struct grant *grant) {
    const char *place = grant->gather_roams ? "any"
                                            : arena_printf(arena, "the %s %d",
                                                           grant->shared ? "same" : "other", grant->beside);
    return arena_printf(arena, "asked %d, granted %d, all-gather on %s, %s%s", grant->asked, grant->granted,
                        place, grant->mechanism,
                        grant->refusal ? arena_printf(arena, " (%s)", grant->refusal) : "");
}

const char *budget_text(struct arena *arena, const struct budget *budget) {
    struct strings each = {0};
    const struct grant *last = NULL;
    bool alike = true;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct grant *grant = budget->grants[phase];
        if (!grant)
            continue;
        alike &= !last || grant == last;
        last = grant;
        LIST_PUSH(arena, &each, arena_printf(arena, "%s: %s", phases[phase].name, grant_text(arena, grant)));
    }
    return last && alike ? grant_text(arena, last) : strings_join(arena, &each, "; ");
}
