#include "judge/waiver.h"

#include <string.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/quantity.h"

const char *const waiver_scope_names[] = {"slower", "broken", "inconclusive", "incomparable", NULL};

/* Not fnmatch: benchmarks' names are full of brackets and backslashes. */
static bool matches(const char *pattern, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    if (!pattern)
        return true;
    for (text = text ? text : ""; *text;) {
        if (*pattern == '*')
            after_star = ++pattern, retry = text;
        else if (*pattern == *text)
            pattern++, text++;
        else if (after_star)
            pattern = after_star, text = ++retry;
        else
            return false;
    }
    return !pattern[strspn(pattern, "*")];
}

static bool names(const struct row *wanted, const struct row *row) {
    EACH (param, &wanted->params)
        if (!pairs_get(&row->params, param->key) ||
            !matches(param->value, pairs_get(&row->params, param->key)))
            return false;
    return matches(wanted->name, row->name) && matches(wanted->suite, row->suite) &&
           matches(wanted->platform, row->platform) && matches(wanted->node, row->node) &&
           matches(wanted->metric, row->metric);
}

static bool is_in_scope(const struct waiver *waiver, const struct finding *finding) {
    enum verdict kind = finding->verdict;
    switch (waiver->scope) {
    case WAIVE_SLOWER:
        return kind == VERDICT_SLOWER || kind == VERDICT_BEHIND || kind == VERDICT_STALE ||
               kind == VERDICT_INCONCLUSIVE || kind == VERDICT_INCOMPARABLE;
    case WAIVE_BROKEN:
        return kind == VERDICT_BROKEN || (waiver->until && finding->uncompared && kind != VERDICT_WAIVED);
    case WAIVE_INCONCLUSIVE:
        return kind == VERDICT_INCONCLUSIVE;
    case WAIVE_INCOMPARABLE:
        return kind == VERDICT_INCOMPARABLE;
    }
    return false;
}

static bool concerns(const struct waiver *waiver, const struct finding *finding) {
    return is_in_scope(waiver, finding) && names(&waiver->series, &finding->row) &&
           (!waiver->since || text_equal(waiver->since, finding->since));
}

static const char *why_not(struct arena *arena, const struct waiver *waiver, const struct finding *finding,
                           int64_t now) {
    if (waiver->fault)
        return "its waiver has no bound";
    if (waiver->until && now >= waiver->until + DAY_MILLISECONDS)
        return arena_printf(arena, "its waiver ran out on %.10s", date_text(arena, waiver->until));
    if (waiver->up_to.known && finding->uncompared)
        return arena_printf(arena, "its waiver covers a loss of %g%%, and this loss is unknown",
                            100 * waiver->up_to.value);
    const struct number in_history = waiver->since ? finding->lasting_loss : finding->total_loss;
    const double loss = in_history.known ? in_history.value : finding_loss(finding);
    if (waiver->up_to.known && loss > waiver->up_to.value)
        return arena_printf(arena, "its waiver covers only %g%%", 100 * waiver->up_to.value);
    return NULL;
}

void waivers_weigh(struct arena *arena, struct finding *finding, const struct waivers *waivers, int64_t now) {
    EACH (waiver, waivers) {
        if (!concerns(waiver, finding))
            continue;
        const char *shortfall = why_not(arena, waiver, finding, now);
        if (shortfall) {
            finding_add_reason(arena, finding, shortfall);
            finding->waiver_lapsed |= !waiver->fault;
        } else {
            finding->reason =
                arena_printf(arena, "%s, but: %s", verdict_names[finding->verdict], waiver->reason);
            finding->verdict = VERDICT_WAIVED;
        }
    }
}

void waivers_apply(struct judgement *judgement, const struct waivers *waivers, int64_t now) {
    EACH (waiver, waivers)
        if (waiver->fault)
            JUDGEMENT_ADD(judgement, notes, "%s.", waiver->fault);
    EACH (finding, judgement)
        if (!finding->incident)
            waivers_weigh(judgement->arena, finding, waivers, now);
}

static const char *terms_of(struct arena *arena, const struct waiver *waiver) {
    const struct row *series = &waiver->series;
    const struct pair parts[] = {
        {"suite", series->suite},
        {"platform", series->platform},
        {"node", series->node},
        {"metric", series->metric},
        {"verdict", waiver->scope == WAIVE_SLOWER ? NULL : waiver_scope_names[waiver->scope]},
        {"since", waiver->since},
        {"up to", waiver->up_to.known ? arena_printf(arena, "%g%%", 100 * waiver->up_to.value) : NULL},
        {"until", waiver->until ? arena_printf(arena, "%.10s", date_text(arena, waiver->until)) : NULL},
    };
    const char *text = label_with_params(arena, series->name, &series->params);
    for (const struct pair *part = parts; part < parts + COUNT_OF(parts); part++)
        text = part->value ? arena_printf(arena, "%s, %s %s", text, part->key, part->value) : text;
    return text;
}

void waivers_review(struct judgement *judgement, const struct waivers *waivers, const struct waivers *old) {
    struct map known = {.arena = judgement->arena};
    EACH (waiver, old)
        map_add(&known, terms_of(judgement->arena, waiver), waiver);
    EACH (waiver, waivers)
        if (!map_get(&known, terms_of(judgement->arena, waiver)))
            JUDGEMENT_ADD(judgement, review, "New waiver for %s: %s", terms_of(judgement->arena, waiver),
                          waiver->reason);
}
