#include "history/judge_history.h"

#include "history/breaks.h"
#include "history/track_verdict.h"

struct history_context {
    struct arena *arena;
    const struct record *head;
    const struct history *source;
    const struct waivers *waivers;
    struct past past;
    struct incident_keeper keeper;
    struct nominator nominator;
};

/* What the runs that bind the head say of a series, under the head's revision. */
struct precedent {
    struct row row; /* with the first unit, direction and device that it was given */
    size_t runs;
    bool had_device;  /* it has run on the head's */
    bool accelerated; /* the row's device is known to be no processor */
};

static struct precedent precedent_of(const struct history_context *history, const struct past_series *past,
                                     const struct row *row) {
    struct precedent precedent = {0};
    for (size_t i = 0; i < past->series.count; i++) {
        const struct conditions *conditions = past->series.items[i].conditions;
        precedent.had_device |= text_equal(conditions->device, row->device);
        if (i < past->first_binding || !text_equal(conditions->revision, row->revision))
            continue;
        if (precedent.runs++ == 0)
            precedent.row = point_row(&past->series, &past->series.items[i]);
        if (!precedent.row.better)
            precedent.row.better = conditions->better;
        /* An imported run may name a processor too, but nothing in it says so. */
        bool accelerated =
            conditions->device && !conditions->on_cpu && (conditions->owner || !history->head->jobs.count);
        if (!precedent.row.device || (accelerated && !precedent.accelerated))
            precedent.row.device = conditions->device;
        precedent.accelerated |= accelerated;
    }
    return precedent;
}

/* A pool of mixed machines moves a series between devices. But a device that only other rows have ever
 * reported is no sign of a pool: it may be the fall-back. */
static bool is_of_the_pool(const struct history_context *history, const struct row *row,
                           const struct precedent *precedent) {
    if (precedent->accelerated && record_device_is_cpu(history->head, row->device))
        return false;
    if (precedent->had_device)
        return true;
    if (!past_has_device(&history->past, row->platform, row->device, NULL))
        return false;
    EACH (job, &history->head->jobs)
        if (text_equal(job->host.device, row->device))
            return true;
    return precedent->runs < TREND_LEAST_RUNS ||
           past_has_device(&history->past, row->platform, row->device, precedent->row.device);
}

/* Fails a series that changed what it measures, or where, with no word in the suite. Returns whether it did.
 */
static bool judge_undeclared_change(const struct history_context *history, struct finding *finding,
                                    const struct past_series *past) {
    struct precedent precedent = precedent_of(history, past, &finding->row);
    if (is_of_the_pool(history, &finding->row, &precedent))
        precedent.row.device = finding->row.device;
    return precedent.runs && judge_incomparable(history->arena, finding, &precedent.row);
}

/* Each device has a history of its own. A reader must be told when that could hide a change. */
static void tell_other_conditions(struct arena *arena, struct finding *finding, const struct row *other,
                                  size_t runs_since) {
    const char *why = why_incomparable(arena, other, &finding->row);
    if (finding->verdict == VERDICT_NEW) {
        finding->verdict = VERDICT_INCOMPARABLE;
        finding->reason = why;
    } else if (runs_since < TREND_LEAST_RUNS) {
        finding_add_reason(arena, finding,
                           arena_printf(arena, "%s, so only the runs that match this one count", why));
    }
}

/* The track's last point is the head's. */
static void judge_track(struct history_context *history, struct arena *scratch, struct finding *finding,
                        const struct past_series *past, struct track *track) {
    const struct history *source = history->source;
    if (source->ledger)
        track_cut_to_window(track);
    track_follow(scratch, track);
    const struct incidents stored = keeper_incidents(&history->keeper, past, &finding->row);
    struct slowdowns slowdowns =
        source->ledger ? slowdowns_of(scratch, track, source->ledger, &stored, source->head_tells)
                       : slowdowns_replayed(scratch, track);
    track_verdict(history->arena, finding, track, &slowdowns, track->count - 1, history->waivers);
    finding->incident = arena_copy(history->arena, finding->incident);
    const struct unit_key *unit = finding->outcome ? &finding->outcome->unit : NULL;
    if (unit_has_competitor(unit, &finding->row.params))
        return;
    nominate_series(&history->nominator, finding, track, &slowdowns);
    keeper_note(&history->keeper, finding, &slowdowns);
}

static void judge_series(void *context, struct finding *finding, const struct subject *subject) {
    struct history_context *history = context;
    const struct row *row = &finding->row;
    const struct past_series *past = map_get(&history->past.by_series, row_series_key(history->arena, row));
    if (!past || judge_undeclared_change(history, finding, past))
        return;
    if (why_no_cost(row)) {
        if (subject->base)
            judge_values(history->arena, finding, subject->base, subject->threshold, subject->threshold,
                         VERDICT_FASTER);
        return;
    }
    struct arena scratch = {0};
    const struct series *series = &past->series;
    struct track track = {
        .like = *row, .threshold = subject->threshold, .is_cut = history->source->timeline->is_cut};
    struct row other = {0};
    size_t other_at = 0;
    EACH (point, series) {
        struct row earlier = point_row(series, point);
        if (why_no_cost(&earlier))
            continue;
        if (track_takes(&scratch, series, point, row))
            LIST_PUSH(&scratch, &track, point);
        else
            other = earlier, other_at = track.count;
    }
    const size_t runs_since_other = track.count - other_at;
    const struct conditions conditions = {row->unit, row->device, row->driver, row->revision,
                                          .better = row->better};
    const struct point newest = {row->value.value, &conditions, &history->head->run, true};
    LIST_PUSH(&scratch, &track, &newest);
    judge_track(history, &scratch, finding, past, &track);
    doubt_wide_band(history->arena, finding, subject->threshold);
    if (other.name)
        tell_other_conditions(history->arena, finding, &other, runs_since_other);
    arena_free(&scratch);
}

/* Taking the shared part out would hide a slowdown in code that every kernel uses, so it is only pointed at.
 */
static void note_shared_change(struct judgement *judgement, const struct run_index *head) {
    enum { FEWEST = 8 };
    struct arena *arena = judgement->arena;
    struct map tallies = {.arena = arena};
    struct tally {
        const char *platform;
        size_t compared, worse;
    } *all = ARENA_ARRAY(arena, struct tally, head->count + judgement->count);
    EACH (finding, judgement) {
        const char *platform = finding->row.platform ? finding->row.platform : "";
        map_add(&tallies, platform, &all[tallies.count]);
        struct tally *tally = map_get(&tallies, platform);
        tally->platform = platform;
        tally->compared += finding->change.known;
        tally->worse += finding->verdict == VERDICT_SUSPECT ||
                        (finding->verdict == VERDICT_SLOWER && !finding->already_reported);
    }
    for (const struct tally *tally = all; tally < all + tallies.count; tally++)
        if (tally->compared >= FEWEST && 2 * tally->worse > tally->compared)
            JUDGEMENT_ADD(
                judgement, notes,
                "%zu of %zu series%s%s got worse at once: look at the machine, and at code that they share.",
                tally->worse, tally->compared, *tally->platform ? " on " : "", tally->platform);
}

struct history_news judge_history(struct judgement *judgement, const struct run_index *head,
                                  const struct history *history, const struct policy *policy,
                                  const struct waivers *waivers) {
    struct arena *arena = judgement->arena;
    const struct lineage lineage = lineage_of(arena, head, &policy->same_device);
    const struct ledger no_ledger = {0};
    struct history_context context = {arena,
                                      head->record,
                                      history,
                                      waivers,
                                      past_of(&lineage, history->timeline),
                                      keeper_of(&lineage, history->ledger ? history->ledger : &no_ledger),
                                      {arena, history->inquiry, &head->record->run, .waivers = waivers}};
    judgement->baseline = AGAINST_HISTORY;
    match_series(judgement, &lineage, &context.past.expected, policy, judge_series, &context);
    note_shared_change(judgement, head);
    if (history->ledger && !head->record->run.trial)
        breaks_follow(judgement, &context.keeper, &context.past, &context.nominator);
    const int64_t head_date = head->record->run.date, stored_date = history->timeline->newest_date;
    keeper_finish(&context.keeper, judgement, stored_date > head_date ? stored_date : head_date);
    return (struct history_news){context.keeper.changes,
                                 nominator_suspects(&context.nominator, &head->record->jobs)};
}
