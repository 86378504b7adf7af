#include "report/reports.h"

#include "base/clock.h"
#include "base/quantity.h"

/* Long enough for a review, and short enough that a forgotten waiver does little harm. */
enum { WAIVER_DAYS = 7 };

enum { AGAINST_ANY = -1 };

#define SUSPECT_IN_A_TRIAL                                                                                   \
    "this run is a trial, so no later run confirms it. `kernlap diff` measures it in pairs."

/* The first that fits a kind counts. */
static const struct step {
    enum verdict kind;
    int baseline;
    const char *text;
} steps[] = {
    {VERDICT_BROKEN, AGAINST_FLEET,
     "read that node's logs, and take it out of the pool until it runs everything."},
    {VERDICT_BROKEN, AGAINST_GOLDEN,
     "mend it. If the row is gone for good, take it out with `--update-golden`, or by hand."},
    {VERDICT_BROKEN, AGAINST_FILE,
     "mend it. If the row is gone for good, give it a waiver with `verdict: broken`."},
    {VERDICT_BROKEN, AGAINST_ANY,
     "read the unit's log, or run a lost job again. To set a benchmark aside, give it `skip` with a reason. "
     "If "
     "it has dropped or renamed a case on purpose, raise its `revision`, or waive that row with `verdict: "
     "broken`."},
    {VERDICT_SLOWER, AGAINST_PAIRS,
     "mend it, or accept it with a waiver that gives the reason. If the benchmark now measures something "
     "else, raise its `revision`."},
    {VERDICT_SLOWER, AGAINST_HISTORY,
     "mend it, or accept it with a waiver. Where no culprit is named, `kernlap bisect` tells code from "
     "machine and finds the commit. It fails one run, and is listed until it recovers or is waived."},
    {VERDICT_SHIFTED, AGAINST_ANY,
     "the old commit is as slow today, so look at the machine and the dependencies. Later runs are held "
     "against the new level."},
    {VERDICT_SLOWER, AGAINST_GOLDEN,
     "mend it, or accept it with `--update-golden` and have the change reviewed."},
    {VERDICT_SLOWER, AGAINST_FLEET,
     "measure the node again; if it stays behind, check its clocks, cooling, links and driver."},
    {VERDICT_SLOWER, AGAINST_FILE, "each side is one value, so this may be noise. A paired run can tell."},
    {VERDICT_BEHIND, AGAINST_ANY,
     "the base shown is the best competitor of this run. Catch up, lower `min-speedup`, or give it a "
     "waiver."},
    {VERDICT_STALE, AGAINST_ANY,
     "record the gain with `--update-golden`, or it could be lost again unnoticed."},
    {VERDICT_SUSPECT, AGAINST_ANY,
     "nothing yet: the next runs confirm or clear it. To know sooner, run that variant again."},
    {VERDICT_INCONCLUSIVE, AGAINST_PAIRS,
     "this is no pass. Give it more time or `--pairs`, a quieter machine, or a wider `threshold`."},
    {VERDICT_INCOMPARABLE, AGAINST_GOLDEN, "record values for the new conditions with `--update-golden`."},
    {VERDICT_INCOMPARABLE, AGAINST_FLEET,
     "see that the node still has its device. Give each model a platform of its own."},
    {VERDICT_INCOMPARABLE, AGAINST_ANY,
     "see that it did not fall back to another device. If the change is meant, raise the unit's `revision`; "
     "if "
     "a device only has a new name, say so with `same-device`."},
    {VERDICT_INCONCLUSIVE, AGAINST_HISTORY,
     "a small slowdown would not show here. A new series needs about ten runs to learn its noise. After "
     "that, quieten the benchmark, or raise its `threshold` to what it can show."},
};

static bool is_base_at_fault(const struct judgement *judgement) {
    EACH (finding, judgement)
        if (finding->fails && finding->base_at_fault)
            return true;
    return false;
}

struct strings next_steps(struct arena *arena, const struct judgement *judgement) {
    struct strings lines = {0};
    bool told[VERDICT_COUNT] = {0};
    for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++)
        if (judgement->counts[step->kind] && !told[step->kind] &&
            (step->baseline == AGAINST_ANY || step->baseline == (int)judgement->baseline)) {
            told[step->kind] = true;
            const bool has_no_sequel = step->kind == VERDICT_SUSPECT && judgement->head_is_trial;
            LIST_PUSH(arena, &lines,
                      arena_printf(arena, "%s: %s", verdict_names[step->kind],
                                   has_no_sequel ? SUSPECT_IN_A_TRIAL : step->text));
        }
    if (is_base_at_fault(judgement))
        LIST_PUSH(
            arena, &lines,
            arena_printf(arena,
                         "The base could not be run, so nothing was compared with it. If this change mends "
                         "the base, let it through with the waiver `- {row: \"*\", verdict: inconclusive, "
                         "until: %.10s, reason: mends the base}`.",
                         date_text(arena, date_now() + WAIVER_DAYS * DAY_MILLISECONDS)));
    return lines;
}
