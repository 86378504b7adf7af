#include "gate/comparison.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/program.h"
#include "formats/formats.h"
#include "gate/files.h"
#include "gate/kept_report.h"
#include "gate/past_runs.h"
#include "gate/run_file.h"
#include "history/judge_history.h"
#include "history/rulings.h"
#include "judge/fleet.h"
#include "judge/paired.h"
#include "results/results.h"

struct comparer {
    struct arena *arena;
    const struct comparison_request *request;
    struct judgement *judgement;
    struct plan plan;
    struct record head; /* with no run id if none was named */
    struct run_index index;
    struct waivers waivers;
    struct ledger ledger_changes;
};

static int load_head(struct comparer *comparer, struct error *err) {
    const struct comparison_request *request = comparer->request;
    if (request->head)
        return run_file_read(comparer->arena, &comparer->head, request->head, &request->read, err);
    if (request->plan &&
        (plan_load(comparer->arena, &comparer->plan, request->plan, err) ||
         results_open(comparer->arena, &comparer->head, &comparer->plan, request->results, err)))
        return -1;
    const struct run_info *asked = request->answered ? &request->answered->plan.run : NULL;
    if (asked && !text_equal(run_key(comparer->arena, asked), run_key(comparer->arena, &comparer->plan.run)))
        return fail_input(err, "the inquiry is about run %s, and %s is the plan of run %s", asked->id,
                          request->plan, comparer->plan.run.id);
    return 0;
}

/* Not before the baseline is loaded, which may give the head's rows their place. */
static const struct run_index *index_head(struct comparer *comparer) {
    const struct pairs *same_device = &comparer->request->policy.same_device;
    EACH (outcome, &comparer->head.outcomes)
        EACH (pair, same_device) /* on a copy, as the plan shares the list */
            outcome->unit.same_device =
                pairs_with(comparer->arena, &outcome->unit.same_device, pair->key, pair->value);
    EACH (row, &comparer->head.imported)
        row->device = device_name(same_device, row->device);
    comparer->index = run_index_of(comparer->arena, &comparer->head);
    return &comparer->index;
}

/* --run picks the head, and must not empty what it is held against. */
static struct read_options for_baseline(const struct comparison_request *request) {
    struct read_options options = request->read;
    options.filter.run = NULL;
    return options;
}

static int against_file(struct comparer *comparer, struct error *err) {
    struct read_options options = for_baseline(comparer->request);
    struct record base;
    if (run_file_read(comparer->arena, &base, comparer->request->base, &options, err))
        return -1;
    align_places(comparer->arena, &comparer->head, &base.imported);
    if (!spans_nodes(&comparer->head) && !spans_nodes(&base)) {
        comparer->head = without_lone_nodes(comparer->arena, &comparer->head);
        base = without_lone_nodes(comparer->arena, &base);
    }
    struct run_index index = run_index_of(comparer->arena, &base);
    judge_files(comparer->judgement, index_head(comparer), &index, &comparer->request->policy);
    return 0;
}

static int against_history(struct comparer *comparer, struct error *err) {
    const struct comparison_request *request = comparer->request;
    struct read_options options = request->head ? (struct read_options){0} : for_baseline(request);
    struct past_source source = {request->history, &options, &request->store};
    struct past_runs past = {.timeline.arena = comparer->arena,
                             .machines.by_run.arena = request->answered ? comparer->arena : NULL};
    const struct run_info *run = &comparer->head.run;
    bool named = run->id != NULL;
    if (past_runs_before(&past, &source, &comparer->head, request->read.filter.run, err))
        return -1;
    if (!named)
        JUDGEMENT_ADD(comparer->judgement, notes, "This judges run %s.", run->id);
    if (past.why_trial)
        JUDGEMENT_ADD(comparer->judgement, notes, "This run is a trial, as %s.", past.why_trial);
    if (run->discarded)
        JUDGEMENT_ADD(comparer->judgement, notes, "This run is in no baseline: %s", run->discarded);
    /* A file that the store lacks may be anybody's experiment. */
    const bool tells = !request->history && !run->trial && past.timeline.newest_date &&
                       (past.head_is_stored || request->plan);
    const struct history history = {&past.timeline, request->history ? NULL : &past.ledger, tells,
                                    tells ? request->inquiry : (struct inquiry_terms){0}};
    struct ledger changes = {0};
    if (request->answered) {
        machines_add(&past.machines, &comparer->head);
        changes = rulings_of(comparer->arena, &request->answered->suspects, run, &past.machines);
        ledger_merge(comparer->arena, &past.ledger, &changes);
    }
    const struct history_news news = judge_history(comparer->judgement, index_head(comparer), &history,
                                                   &request->policy, &comparer->waivers);
    ledger_merge(comparer->arena, &changes, &news.changes);
    if (request->answered)
        rulings_explain_nominees(comparer->judgement, &request->answered->suspects);
    if (request->nominated)
        *request->nominated = (struct inquiry){.plan = comparer->plan, .suspects = news.suspects};
    comparer->judgement->head_is_trial = run->trial;
    if (tells && !request->dry_run && !(request->nominated && news.suspects.count))
        comparer->ledger_changes = changes;
    return 0;
}

/* A slowdown that cannot be recorded fails again, so this loses nothing and changes no verdict. */
static void record_changes(const struct comparer *comparer) {
    const struct ledger *changes = &comparer->ledger_changes;
    struct error fault;
    if (!changes->incidents.count && !changes->watches.count)
        return;
    if (store_merge_ledger(&comparer->request->store, changes, &fault) && changes->incidents.count)
        JUDGEMENT_ADD(comparer->judgement, notes,
                      "The store could not be told of these verdicts, so a new slowdown will fail again: %s.",
                      fault.message);
}

static int require_platform(const struct comparer *comparer, const struct golden *golden, struct error *err) {
    struct strings platforms = {0};
    EACH (set, &golden->sets)
        if (set->platform && !strings_contain(&platforms, set->platform))
            LIST_PUSH(comparer->arena, &platforms, set->platform);
    if (!platforms.count || !comparer->head.imported.count || comparer->head.imported.items[0].platform)
        return 0;
    return fail_input(
        err, "%s names no platform, and %s has values for %s; say which it is with --as-platform",
        comparer->request->head, comparer->request->golden, strings_join(comparer->arena, &platforms, ", "));
}

static int align_golden(struct comparer *comparer, struct golden *golden, struct error *err) {
    struct rows places = {0};
    EACH (set, &golden->sets)
        LIST_PUSH(comparer->arena, &places, (struct row){.suite = set->suite, .platform = set->platform});
    align_places(comparer->arena, &comparer->head, &places);
    for (size_t i = 0; i < places.count; i++) {
        golden->sets.items[i].suite = places.items[i].suite;
        golden->sets.items[i].platform = places.items[i].platform;
    }
    return require_platform(comparer, golden, err);
}

static bool differ(struct arena *arena, const char *a, const char *b) {
    struct text first = {.arena = arena}, second = {.arena = arena};
    struct error unused;
    return file_read(&first, a, LARGEST_DOCUMENT, &unused) ||
           file_read(&second, b, LARGEST_DOCUMENT, &unused) || !text_equal(first.bytes, second.bytes);
}

static int load_golden(struct comparer *comparer, struct golden *golden, struct error *err) {
    const char *own = comparer->request->golden, *folder = comparer->request->base_folder;
    const char *of_base = folder ? path_join(comparer->arena, folder, own) : NULL;
    if (of_base && !file_exists(of_base)) {
        JUDGEMENT_ADD(comparer->judgement, review,
                      "%s is new, so the head is judged by its own golden values.", own);
        of_base = NULL;
    } else if (of_base && differ(comparer->arena, own, of_base)) {
        JUDGEMENT_ADD(comparer->judgement, review, "%s has changed. The base's values were used.", own);
    }
    return golden_load(comparer->arena, golden, of_base ? of_base : own, err)
               ? -1
               : align_golden(comparer, golden, err);
}

/* Makes the head's index. */
static int require_one_node(struct comparer *comparer, struct error *err) {
    comparer->head = without_lone_nodes(comparer->arena, &comparer->head);
    const struct run_index *head = index_head(comparer);
    EACH (group, head)
        if (!text_equal((*group)->worst->node, head->items[0]->worst->node))
            return fail_input(err, "the head has several nodes, and golden values are for one; add --fleet");
    return 0;
}

/* A plan says which suites it ran, and so does --suite. A file alone cannot. */
static void add_vanished_suites(struct comparer *comparer, const struct golden *golden) {
    const struct row_filter *filter = &comparer->request->read.filter;
    if (!comparer->index.planned && !filter->suite && !filter->as_suite)
        golden_expect_suites(comparer->judgement, &comparer->index, golden, &comparer->request->policy);
}

static int against_golden(struct comparer *comparer, struct error *err) {
    const struct comparison_request *request = comparer->request;
    struct golden golden;
    if (load_golden(comparer, &golden, err) || require_one_node(comparer, err))
        return -1;
    judge_golden(comparer->judgement, &comparer->index, &golden, &request->policy, request->stale_threshold);
    add_vanished_suites(comparer, &golden);
    return 0;
}

static int among_nodes(struct comparer *comparer, bool with_golden, struct error *err) {
    const struct comparison_request *request = comparer->request;
    struct golden golden;
    struct node_rules rules = {0};
    if (with_golden && load_golden(comparer, &golden, err))
        return -1;
    const struct run_index *head = index_head(comparer);
    struct base_rows baseline = {0};
    if (with_golden)
        baseline = golden_rows(comparer->arena, &golden, head, NULL);
    if (request->rules && rules_load(comparer->arena, &rules, request->rules, err))
        return -1;
    return judge_fleet(comparer->judgement, head, with_golden ? &baseline : NULL, &rules, &request->policy,
                       err);
}

static int against_pairs(struct comparer *comparer, struct error *err) {
    if (!comparer->plan.paired.pairs)
        return fail_input(err,
                          "%s was not made with --paired; say what to compare it with: --store, --history, "
                          "--golden, --base or --fleet",
                          comparer->request->plan);
    judge_pairs(comparer->judgement, index_head(comparer), &comparer->plan, &comparer->request->policy);
    return 0;
}

int comparison_check_waivers(struct arena *arena, const struct comparison_request *request,
                             struct error *err) {
    return request->waivers ? waivers_load(arena, &(struct waivers){0}, request->waivers, err) : 0;
}

static void apply_waivers(const struct comparer *comparer) {
    const struct comparison_request *request = comparer->request;
    struct waivers old = {0};
    waivers_apply(comparer->judgement, &comparer->waivers, date_now());
    if (!request->base_folder)
        return;
    /* Where the base's file is absent or broken, every waiver is new. */
    if (waivers_load(comparer->arena, &old,
                     path_join(comparer->arena, request->base_folder, request->waivers), &(struct error){0}))
        old.count = 0;
    waivers_review(comparer->judgement, &comparer->waivers, &old);
}

/* A typo would otherwise take a metric out of the gate unseen. */
static int check_metrics(const struct comparer *comparer, struct error *err) {
    struct strings known = {0};
    struct map seen = {.arena = comparer->arena};
    if (!comparer->request->policy.metrics.count)
        return 0;
    EACH (group, &comparer->index)
        EACH (line, *group)
            if ((*line)->metric && map_add(&seen, (*line)->metric, *line))
                LIST_PUSH(comparer->arena, &known, (*line)->metric);
    EACH (finding, comparer->judgement)
        if (finding->verdict == VERDICT_BROKEN) /* which may be why it is absent, and is the graver news */
            return 0;
    EACH (metric, &comparer->request->policy.metrics)
        if (known.count && !strings_contain(&known, *metric))
            return fail_input(err, "--metrics: no row has \"%s\"%s", *metric,
                              text_suggest(comparer->arena, *metric, &known));
    return 0;
}

/* A fork's token cannot write, and the gate's status is its verdict and nothing else. */
static void keep_verdicts(const struct comparer *comparer) {
    const struct comparison_request *request = comparer->request;
    const struct store_address store = {request->keep, request->store.refs};
    struct error fault;
    if (kept_report_store(&store, comparer->judgement, &comparer->index, &comparer->plan, &request->policy,
                          &fault))
        say("warning: the verdicts were not stored, so the dashboard will lack them: %s", fault.message);
}

int comparison_judge(struct judgement *judgement, const struct comparison_request *request,
                     struct error *err) {
    struct comparer comparer = {.arena = judgement->arena, .request = request, .judgement = judgement};
    if (load_head(&comparer, err) ||
        (request->waivers && waivers_load(comparer.arena, &comparer.waivers, request->waivers, err)))
        return -1;
    struct comparison_request as_planned = *request;
    if (!request->policy.metrics.count)
        as_planned.policy.metrics = comparer.plan.paired.metrics;
    comparer.request = &as_planned;
    int result = request->fleet                                ? among_nodes(&comparer, request->golden, err)
                 : request->golden                             ? against_golden(&comparer, err)
                 : request->base                               ? against_file(&comparer, err)
                 : request->history || request->store.location ? against_history(&comparer, err)
                                                               : against_pairs(&comparer, err);
    if (result || check_metrics(&comparer, err))
        return -1;
    if (request->waivers)
        apply_waivers(&comparer);
    record_changes(&comparer);
    if (request->fleet)
        defects_summarise(judgement);
    judgement_conclude(judgement, request->strict);
    if (request->keep)
        keep_verdicts(&comparer);
    return 0;
}

/* Updating the file is how a planned run declares that a row has left. But a head that is a file may just be
 * cut short, unless it says that it skipped the row. */
static bool blocks_update(const struct finding *finding, bool planned) {
    bool may_leave = finding->left && (planned || finding->row.status == STATUS_SKIPPED);
    return finding->verdict == VERDICT_BROKEN && !may_leave;
}

static void keep_broken(struct judgement *judgement, bool planned) {
    size_t kept = 0;
    EACH (finding, judgement)
        if (blocks_update(finding, planned))
            judgement->items[kept++] = *finding;
    judgement->count = kept;
}

/* Sets the index to what the file should get, and leaves in the judgement what stands in the way. */
static int values_to_record(struct comparer *comparer, const struct golden *golden, struct error *err) {
    struct judgement *judgement = comparer->judgement;
    if (!comparer->request->fleet) {
        if (require_one_node(comparer, err))
            return -1;
        judge_golden(judgement, &comparer->index, golden, &(struct policy){0}, (struct number){0});
        keep_broken(judgement, comparer->index.planned);
        return 0;
    }
    if (among_nodes(comparer, false, err))
        return -1;
    defects_summarise(judgement);
    struct rows baseline = fleet_baseline(comparer->arena, &comparer->index, judgement);
    comparer->head = (struct record){.run = comparer->head.run, .imported = baseline};
    judgement->count = index_head(comparer)->count ? 0 : judgement->count;
    return 0;
}

int comparison_update_golden(struct judgement *judgement, const struct comparison_request *request,
                             struct error *err) {
    struct comparer comparer = {.arena = judgement->arena, .request = request, .judgement = judgement};
    struct golden golden = {0};
    if (load_head(&comparer, err) ||
        (file_exists(request->golden) && golden_load(comparer.arena, &golden, request->golden, err)))
        return -1;
    if (golden.foreign)
        return fail_input(
            err, "%s is in another tool's format, which kernlap reads but does not write; name a new file",
            request->golden);
    if (require_platform(&comparer, &golden, err) || values_to_record(&comparer, &golden, err))
        return -1;
    size_t taken = judgement->count ? 0 : golden_update(comparer.arena, &golden, &comparer.index);
    if (!taken) {
        judgement_conclude(judgement, false);
        judgement->notes.count = 0;
        JUDGEMENT_ADD(judgement, notes,
                      "%s was not changed: golden values come only from a complete and correct run.",
                      request->golden);
        return 0;
    }
    JUDGEMENT_ADD(judgement, notes, "Recorded %zu value%s in %s. Review and commit it.", taken, plural(taken),
                  request->golden);
    return golden_save(comparer.arena, &golden, request->golden, err);
}

int comparison_replay(struct arena *arena, struct replay *replay, const struct comparison_request *request,
                      struct error *err) {
    struct timeline timeline = {.arena = arena};
    if (past_runs_all(&timeline, &(struct past_source){request->history, &request->read, &request->store},
                      err))
        return -1;
    *replay = replay_of(arena, &timeline, &request->policy);
    if (replay->undirected)
        return fail_input(err,
                          "nothing says whether less or more of %s is better; give --better lower or higher",
                          row_label(arena, replay->undirected));
    return replay->series_count
               ? 0
               : fail_input(err, "there is nothing to replay: no run but trials has a gated measurement");
}
