#include "flow/telling.h"

#include <signal.h>

#include "actions/context.h"
#include "actions/outputs.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/program.h"
#include "judge/run_index.h"
#include "notify/issue.h"
#include "notify/webhook.h"

/* About twenty quick creations have met GitHub's secondary rate limit, and nobody reads more in a morning. */
enum { MOST_OPENINGS = 10 };

/* A run in any of these months shows that a retired platform is back. */
enum { MONTHS_FOR_COMEBACKS = 2 };

/* Runs take turns, by an entry in the ledger. A turn is renewed with each story, and runs out by itself if
 * its process is killed. */
#define TURN_MILLISECONDS (INT64_C(15) * 60 * 1000)
#define LONGEST_WAIT_FOR_TURN (2 * MINUTE)
#define PAUSE_FOR_TURN 2.0
#define LONGEST_TELLING (5 * MINUTE)

struct telling {
    struct arena *arena;
    const struct store_address *store;
    const char *id; /* of this process, as the ledger's teller */
    struct ledger ledger;
    struct map newest_runs; /* from a place_key to a date */
    struct stories stories;
    bool has_turn, gives_turn_back;

    struct github_address address;
    struct issue_keeper issues;
    bool keeps_issues;
    struct webhook webhook;
    struct strings warnings;
    const char *note; /* why issues cannot be written at all */
};

static void warn(struct telling *telling, const char *what, const struct error *err) {
    const char *warning = arena_printf(telling->arena, "%s: %s", what, err->message);
    if (!strings_contain(&telling->warnings, warning))
        LIST_PUSH(telling->arena, &telling->warnings, warning);
}

/* Only a run that is newer than the retirement of a live incident's place can change anything. */
static bool may_bring_back(const struct ledger *ledger, int64_t date) {
    EACH (retirement, &ledger->retirements) {
        const struct ledger only_this = {.retirements = {retirement, 1, 1}};
        EACH (incident, &ledger->incidents)
            if (retirement->date < date && incident_is_live(incident) &&
                ledger_has_retired(&only_this, incident->series.suite, incident->series.platform,
                                   incident->updated.date))
                return true;
    }
    return false;
}

/* Runs come newest first. */
static bool note_places(void *context, const struct record *record, struct arena *memory) {
    struct telling *telling = context;
    if (!may_bring_back(&telling->ledger, record->run.date))
        return false;
    if (record->run.trial)
        return true;
    int64_t *date = ARENA_NEW(telling->arena, int64_t);
    *date = record->run.date;
    const struct run_index index = run_index_of(memory, record);
    EACH (group, &index) {
        const char *place = place_key(memory, (*group)->worst);
        if (!map_get(&telling->newest_runs, place))
            map_add(&telling->newest_runs, arena_copy(telling->arena, place), date);
    }
    return true;
}

static bool owes_issue(const struct telling *telling, const struct story *story) {
    return telling->keeps_issues && issue_is_behind(telling->arena, story, telling->address.home);
}

static bool owes_message(const struct telling *telling, const struct story *story) {
    return telling->webhook.url && webhook_is_behind(story);
}

static size_t count_owed(const struct telling *telling) {
    size_t count = 0;
    EACH (story, &telling->stories)
        count += owes_issue(telling, story) || owes_message(telling, story);
    return count;
}

/* A turn that ends far ahead was taken by a clock that is wrong, and would silence everyone. */
static bool is_taken(const struct teller *teller, const char *own_id) {
    const int64_t left = teller->until - date_now();
    return teller->id && !text_equal(teller->id, own_id) && left > 0 &&
           left <= TURN_MILLISECONDS + STORE_CLOCK_SLACK;
}

/* The notices are stored together with the turn, and so before anyone hears of them. */
static int claim_turn(void *context, struct arena *arena, struct ledger *ledger, struct error *err) {
    struct telling *telling = context;
    (void)err;
    telling->has_turn = !is_taken(&ledger->teller, telling->id);
    if (!telling->has_turn)
        return 0;
    ledger->teller = (struct teller){telling->id, date_now() + TURN_MILLISECONDS};
    arena_take(telling->arena, arena); /* the stories point into this ledger */
    telling->stories = stories_arrange(telling->arena, ledger, &telling->newest_runs);

    struct run_info run = {0};
    actions_describe_run(telling->arena, &run);
    EACH (story, &telling->stories) {
        struct notice *notice = story->notice;
        const bool is_untold = !notice->issue.number && notice->webhook.stage == WEBHOOK_UNTOLD;
        if (is_untold && !notice->run_url)
            notice->run_url = run.url;
        if (!notice->issue.number && !notice->issue.absent && owes_issue(telling, story))
            notice->issue.absent = date_now();
    }
    telling->ledger = *ledger;
    return 0;
}

static int take_turn(struct telling *telling, struct error *err) {
    const double give_up = clock_seconds() + LONGEST_WAIT_FOR_TURN;
    for (int tries = 1;; tries++) {
        if (store_edit_ledger(telling->store, claim_turn, telling, err))
            return -1;
        if (telling->has_turn)
            return 0;
        if (clock_seconds() > give_up)
            return fail_system(err, "another run is still telling, or was killed while it did");
        if (tries == 1)
            say("waiting: another run is telling");
        clock_sleep(PAUSE_FOR_TURN);
    }
}

static int write_notices(void *context, struct arena *arena, struct ledger *ledger, struct error *err) {
    const struct telling *telling = context;
    (void)arena;
    if (!ledger->teller.id && telling->gives_turn_back)
        return 0; /* an earlier try has got in */
    if (!text_equal(ledger->teller.id, telling->id))
        return fail_system(err, "this run took so long that another has taken over");
    ledger->notices = telling->ledger.notices;
    ledger->teller = telling->gives_turn_back ? (struct teller){0}
                                              : (struct teller){telling->id, date_now() + TURN_MILLISECONDS};
    return 0;
}

/* A workflow that grants no issues has made a choice, so that gets a note and no warning. */
static void warn_of_github(struct telling *telling, const struct error *err) {
    const struct http_reply *reply = &telling->issues.github.reply;
    if (reply->refused && reply->status == 403)
        telling->note = "the token may not write issues; grant it `issues: write`, or switch issues off";
    else if (reply->refused && reply->status == 410)
        telling->note = "no issue is kept, as this repository has them switched off";
    else
        warn(telling, "the issues are not up to date", err);
}

static void keep_issue(struct telling *telling, const struct story *story) {
    struct github *github = &telling->issues.github;
    struct error err;
    if (!github->arena && github_connect(telling->arena, github, &telling->address, &err)) {
        warn_of_github(telling, &err);
        telling->keeps_issues = false;
    } else if (issue_bring_up_to_date(&telling->issues, story, &err)) {
        warn_of_github(telling, &err);
        /* A refusal may be about one issue. A dead network or a rate limit is about all. */
        telling->keeps_issues = github->reply.refused;
    }
}

static void send_message(struct telling *telling, const struct story *story) {
    struct error err;
    if (webhook_bring_up_to_date(telling->arena, &telling->webhook, story, &err)) {
        warn(telling, "the webhook has not been told", &err);
        telling->webhook.url = NULL;
    }
}

/* Each story is saved before the next is told, so that a kill can repeat one message at most. */
static int tell_stories(struct telling *telling, struct error *err) {
    const double give_up = clock_seconds() + LONGEST_TELLING;
    bool is_unsaved = false;
    EACH (story, &telling->stories) {
        const bool does_issue = owes_issue(telling, story) && !issue_must_wait(&telling->issues, story);
        const bool does_message =
            owes_message(telling, story) && !webhook_must_wait(&telling->webhook, story);
        if (!does_issue && !does_message)
            continue;
        if (clock_seconds() > give_up)
            break;
        if (is_unsaved && store_edit_ledger(telling->store, write_notices, telling, err))
            return -1;
        if (does_issue)
            keep_issue(telling, story);
        if (does_message)
            send_message(telling, story);
        is_unsaved = true;
    }
    telling->gives_turn_back = true;
    return store_edit_ledger(telling->store, write_notices, telling, err);
}

/* A quiet night only reads the store. */
static int tell(struct telling *telling, struct error *err) {
    const struct store_query query = {STORE_WITH_ROWS, MONTHS_FOR_COMEBACKS, .ledger = &telling->ledger,
                                      .ledger_arena = telling->arena};
    if (store_read(telling->store, &query, note_places, telling, err))
        return -1;
    telling->stories = stories_arrange(telling->arena, &telling->ledger, &telling->newest_runs);
    if (!count_owed(telling)) {
        say("there is nothing new to tell");
        return 0;
    }
    if (take_turn(telling, err) || tell_stories(telling, err))
        return -1;
    if (count_owed(telling))
        say("the rest is left for the next run: %zu to tell", count_owed(telling));
    return 0;
}

void telling_run(struct arena *arena, const struct telling_request *request) {
    struct telling telling = {.arena = arena,
                              .store = &request->store,
                              .id = hash_text(arena, hash_unique()),
                              .newest_runs.arena = arena,
                              .issues.openings_left = MOST_OPENINGS,
                              .keeps_issues = request->issues,
                              .webhook.openings_left = MOST_OPENINGS};
    struct error err;
    if (request->issues && actions_describe_repository(arena, &telling.address, &err)) {
        warn(&telling, "no issue is kept", &err);
        telling.keeps_issues = false;
    }
    telling.issues.home = telling.address.home;
    if (webhook_prepare(arena, &telling.webhook, &err))
        warn(&telling, "the webhook is not used", &err);

    /* A night has blocked Ctrl-C to watch for it, but a server may keep us waiting for minutes. */
    sigset_t none, blocked;
    sigemptyset(&none);
    if (telling.keeps_issues || telling.webhook.url) {
        sigprocmask(SIG_SETMASK, &none, &blocked);
        if (tell(&telling, &err))
            warn(&telling, "telling broke off, and the next run takes it up", &err);
        sigprocmask(SIG_SETMASK, &blocked, NULL);
    }
    if (telling.note) {
        say("note: %s", telling.note);
        if (actions_add_summary(arena, arena_printf(arena, "Note: %s.\n", telling.note), &err))
            warn(&telling, "the summary lacks that note", &err);
    }
    actions_warn(&telling.warnings);
}
