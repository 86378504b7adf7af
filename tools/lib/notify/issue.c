#include "notify/issue.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/program.h"
#include "notify/comment.h"
#include "notify/credit.h"
#include "notify/wording.h"

/* The second line of an issue that kernlap has closed. It is written by the very request that closes it, so a
 * closed issue without it was closed by a person. */
#define CLOSED_MARK "<!-- closed by kernlap -->\n"

/* How far GitHub's clock may be behind ours. */
#define CLOCK_SLACK DAY_MILLISECONDS

#define PAUSE_AFTER_DOUBT 2.0

struct issue {
    int number;
    const char *url, *title, *body, *state, *state_reason;
    const char *pull_request; /* the list of issues has pull requests too */
    struct github_user user;
};

#define RECORD issue
static const struct field issue_fields[] = {
    FIELD("number", COUNT, OPTIONAL, number),
    FIELD("html_url", TEXT, OPTIONAL, url),
    FIELD("title", TEXT, OPTIONAL, title),
    FIELD("body", TEXT, OPTIONAL, body),
    FIELD("state", TEXT, OPTIONAL, state),
    FIELD("state_reason", TEXT, OPTIONAL, state_reason),
    FIELD("pull_request", JSON, OPTIONAL, pull_request),
    FIELD_OF("user", OBJECT, OPTIONAL, user, &github_user_schema),
};
static const struct schema issue_schema = SCHEMA(issue_fields);

static const char *marker_of(struct arena *arena, const struct notice *notice) {
    return arena_printf(arena, "<!-- kernlap notice %s -->\n", notice->id);
}

static const char *sequel_sentence(struct arena *arena, const struct notice *sequel) {
    return sequel->issue.number ? arena_printf(arena, "This has the same culprit as #%d, and goes on there.",
                                               sequel->issue.number)
                                : "This has the same culprit as another issue, and goes on there.";
}

/* The title and the body that the issue should have. One that has a sequel keeps its title. */
static struct issue draft_of(struct arena *arena, const struct story *story, const char *home) {
    const char *marks = arena_printf(arena, "%s%s\n", marker_of(arena, story->notice),
                                     story_is_over(story) ? CLOSED_MARK : "");
    const char *text = story->sequel
                           ? sequel_sentence(arena, story->sequel)
                           : story_markdown(arena, story, home, GITHUB_LARGEST_BODY - strlen(marks));
    return (struct issue){.title = story->sequel ? story->notice->issue.title : story_headline(arena, story),
                          .body = arena_printf(arena, "%s%s", marks, text)};
}

static const char *digest_of(struct arena *arena, const struct issue *draft) {
    return hash_text(arena, hash_add(hash_add(HASH_START, draft->title), draft->body));
}

static bool lacks_credit(const struct story *story) {
    return story->culprit && !story_is_over(story) &&
           !text_equal(story->notice->credit.commit, story->notice->culprit);
}

bool issue_is_behind(struct arena *arena, const struct story *story, const char *home) {
    const struct kept_issue *kept = &story->notice->issue;
    if (!kept->number)
        return !story_is_over(story) || kept->absent;
    const struct issue draft = draft_of(arena, story, home);
    return lacks_credit(story) || !text_equal(kept->digest, digest_of(arena, &draft));
}

static bool is_ours(const struct github *github, const void *item, const void *marker) {
    const struct issue *issue = item;
    return issue->number && !issue->pull_request && github_is_ours(github, &issue->user, issue->body, marker);
}

static void note_number(struct kept_issue *kept, const struct issue *issue) {
    kept->number = issue->number;
    kept->url = issue->url;
    kept->title = issue->title;
    kept->absent = 0;
}

/* Looks for an issue whose creation was never answered. It lists them, as a search lags by hours. */
static int look_for_lost_issue(struct github *github, struct notice *notice, struct error *err) {
    struct arena *arena = github->arena;
    const int64_t now = date_now(), absent = notice->issue.absent < now ? notice->issue.absent : now;
    const int64_t whole_seconds = (absent - CLOCK_SLACK) / 1000 * 1000;
    const char *path =
        arena_printf(arena, "/issues?state=all&since=%s&per_page=100", date_text(arena, whole_seconds));
    struct issue found = {0};
    if (github_find(github, path, &issue_schema, is_ours, marker_of(arena, notice), &found, err))
        return -1;
    if (found.number)
        note_number(&notice->issue, &found);
    else
        notice->issue.absent = now;
    return 0;
}

/* GitHub may still be carrying out a creation whose answer is lost, so no second one is tried tonight. */
static int create(struct issue_keeper *keeper, struct notice *notice, const struct issue *draft,
                  struct error *err) {
    struct github *github = &keeper->github;
    struct issue made = {0};
    keeper->openings_left--;
    if (github_write(github, "POST", "/issues", &issue_schema, draft, err) == 0) {
        if (github_decode(github, &issue_schema, &made, err))
            return -1;
        if (!made.number)
            return fail_system(err, "the reply to a new issue does not give its number");
        note_number(&notice->issue, &made);
    } else if (github->reply.unclear) {
        clock_sleep(PAUSE_AFTER_DOUBT);
        if (look_for_lost_issue(github, notice, &(struct error){0}) || !notice->issue.number)
            return -1;
    } else {
        /* Only 422 is about this one issue. After any other answer, the next would fare no better. */
        if (github->reply.status != 422)
            keeper->openings_left = 0;
        return -1;
    }
    notice->issue.title = draft->title;
    say("opened issue #%d: %s", notice->issue.number, draft->title);
    return 0;
}

/* Leaves `issue` without a number if it has been deleted or moved, or if this repository's issue of that
 * number is another. */
static int fetch(struct github *github, const struct notice *notice, struct issue *issue, struct error *err) {
    struct arena *arena = github->arena;
    if (github_get(github, arena_printf(arena, "/issues/%d", notice->issue.number), &issue_schema, issue,
                   err)) {
        const long status = github->reply.status;
        if (status != 301 && status != 404 && status != 410)
            return -1;
        /* A token that cannot see the repository gets the same answers, and then the list fails too. */
        return github_find(github, "/issues?per_page=1", &issue_schema, NULL, NULL, &(struct issue){0}, err);
    }
    issue->body = issue->body ? issue->body : "";
    if (!strstr(issue->body, notice->id) && !text_equal(issue->url, notice->issue.url))
        issue->number = 0;
    return 0;
}

/* Each closing and reopening has a marker of its own, so a repeat finds the comment that is there. */
static int explain(struct github *github, const struct story *story, struct error *err) {
    struct arena *arena = github->arena;
    const struct notice *notice = story->notice;
    const bool is_over = story_is_over(story);
    const char *marker = arena_printf(arena, "<!-- kernlap %s %s %d -->\n", is_over ? "closes" : "reopens",
                                      notice->id, notice->issue.closings);
    const char *words = story->sequel ? sequel_sentence(arena, story->sequel)
                        : is_over     ? arena_printf(arena, "This is over: %s.", story_outcome(arena, story))
                                      : "This is back, or no longer waived.";
    enum comment_outcome outcome;
    return comment_keep(github, notice->issue.number, marker, arena_printf(arena, "%s%s", marker, words),
                        &outcome, err);
}

/* A browser that edits a body ends its lines with CR LF. */
static bool says_closed(const struct issue *issue) {
    const char *first_line_end = strchr(issue->body, '\n');
    return first_line_end && strncmp(first_line_end + 1, CLOSED_MARK, strlen(CLOSED_MARK) - 1) == 0;
}

static int edit(struct github *github, const struct story *story, const struct issue *draft,
                struct error *err) {
    struct kept_issue *kept = &story->notice->issue;
    struct issue issue = {0};
    if (fetch(github, story->notice, &issue, err))
        return -1;
    if (!issue.number)
        return 0;
    const bool is_over = story_is_over(story), was_over = says_closed(&issue);
    const bool is_closed = text_equal(issue.state, "closed");
    if (is_closed && !was_over)
        return 0;

    /* A title that a person has chosen stays. So does an issue that one has reopened. */
    const bool has_our_title = text_equal(issue.title, kept->title);
    const bool changes_state = is_over != was_over && is_over != is_closed;
    struct issue change = {.title = has_our_title ? draft->title : NULL, .body = draft->body};
    if (changes_state) {
        change.state = is_over ? "closed" : "open";
        change.state_reason = !is_over                            ? "reopened"
                              : story->counts[STANDING_RECOVERED] ? "completed"
                                                                  : "not_planned";
    }
    const bool is_same =
        text_equal(issue.body, draft->body) && (!change.title || text_equal(issue.title, change.title));
    const char *path = arena_printf(github->arena, "/issues/%d", kept->number);
    if (changes_state && explain(github, story, err))
        return -1;
    if (!is_same && github_write(github, "PATCH", path, &issue_schema, &change, err))
        return -1;
    kept->title = draft->title;
    kept->closings += changes_state && is_over;
    if (!is_same)
        say("%s issue #%d", !changes_state ? "updated" : is_over ? "closed" : "reopened", kept->number);
    return 0;
}

bool issue_must_wait(const struct issue_keeper *keeper, const struct story *story) {
    return !story->notice->issue.number && !story_is_over(story) && !keeper->openings_left;
}

int issue_bring_up_to_date(struct issue_keeper *keeper, const struct story *story, struct error *err) {
    struct github *github = &keeper->github;
    struct notice *notice = story->notice;
    struct kept_issue *kept = &notice->issue;
    if (!kept->number && look_for_lost_issue(github, notice, err))
        return -1;
    if (!kept->number && story_is_over(story)) {
        kept->absent = 0;
        return 0;
    }
    /* The issue does not wait for the author's handle. The next run asks again. */
    struct error unanswered;
    if (lacks_credit(story) && credit_look_up(github, notice->culprit, &notice->credit, &unanswered))
        say("note: the culprit's author and pull request are not known yet: %s", unanswered.message);

    const struct issue draft = draft_of(github->arena, story, keeper->home);
    const char *digest = digest_of(github->arena, &draft);
    if (text_equal(digest, kept->digest))
        return 0;
    if (kept->number ? edit(github, story, &draft, err) : create(keeper, notice, &draft, err))
        return -1;
    kept->digest = digest;
    return 0;
}
