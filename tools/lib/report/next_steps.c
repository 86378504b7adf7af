#include "report/next_steps.h"

enum { AGAINST_ANY = -1 };

/* The first that fits a kind counts. */
static const struct step {
    enum finding_kind kind;
    int baseline;
    const char *text;
} steps[] = {
    {FOUND_BROKEN, AGAINST_FLEET,
     "read that node's logs, and take it out of the pool until it runs everything."},
    {FOUND_BROKEN, AGAINST_GOLDEN, "mend it. If the row is gone for good, delete it from the golden file."},
    {FOUND_BROKEN, AGAINST_ANY,
     "read the unit's log, or run a lost job again. To set a benchmark aside, give it `skip` with a reason."},
    {FOUND_SLOWER, AGAINST_PAIRS,
     "mend it, or accept it with a waiver that gives the reason. If the benchmark now measures something "
     "else, raise its `revision`."},
    {FOUND_SLOWER, AGAINST_HISTORY,
     "look at the commits and the driver; a paired run of the two commits tells code from machine. It fails "
     "only the run that confirms it."},
    {FOUND_SLOWER, AGAINST_GOLDEN,
     "mend it, or accept it with `--update-golden` and have the change reviewed."},
    {FOUND_SLOWER, AGAINST_FLEET,
     "measure the node again; if it stays behind, check its clocks, cooling, links and driver."},
    {FOUND_SLOWER, AGAINST_FILE, "each side is one value, so this may be noise. A paired run can tell."},
    {FOUND_STALE, AGAINST_ANY,
     "record the gain with `--update-golden`, or it could be lost again unnoticed."},
    {FOUND_SUSPECT, AGAINST_ANY,
     "nothing yet: the next run confirms or clears it. To know sooner, run that variant again."},
    {FOUND_INCONCLUSIVE, AGAINST_PAIRS,
     "this is no pass. Give it more time or `--pairs`, a quieter machine, or a wider `threshold`."},
    {FOUND_INCOMPARABLE, AGAINST_GOLDEN, "record values for the new conditions with `--update-golden`."},
};

struct strings next_steps(struct arena *arena, const struct judgement *judgement) {
    struct strings lines = {0};
    bool told[FINDING_KINDS] = {0};
    for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++)
        if (judgement->counts[step->kind] && !told[step->kind] &&
            (step->baseline == AGAINST_ANY || step->baseline == (int)judgement->baseline)) {
            told[step->kind] = true;
            LIST_PUSH(arena, &lines, arena_printf(arena, "%s: %s", finding_names[step->kind], step->text));
        }
    return lines;
}
