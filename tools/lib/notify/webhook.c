#include "notify/webhook.h"

#include <string.h>

#include "base/clock.h"
#include "base/program.h"
#include "net/http.h"
#include "net/url.h"
#include "notify/wording.h"

#define PAUSE_BETWEEN_POSTS 1.0 /* as Slack asks */

/* With these, and even if every character is escaped, a message is within Slack's 3,000 characters. */
enum { LONGEST_NAME = 80, LONGEST_LINK = 400 };

int webhook_prepare(struct arena *arena, struct webhook *webhook, struct error *err) {
    const char *text = network_secret(arena, WEBHOOK_VARIABLE);
    struct url url;
    if (!text)
        return 0;
    if (!url_is_http(text) || url_parse(arena, &url, text, err))
        return fail_input(err, "$" WEBHOOK_VARIABLE " must be one URL that starts with https://");
    if (text_equal(url.scheme, "http") && !url_is_loopback(arena, text))
        return fail_input(err, "$" WEBHOOK_VARIABLE " is a secret, and is not used in the clear; use https");
    webhook->url = text;
    return 0;
}

static bool is_opened(const struct story *story) {
    return story->notice->webhook.stage == WEBHOOK_OPENED;
}

bool webhook_is_behind(const struct story *story) {
    if (story_is_over(story))
        return is_opened(story);
    const struct notice *notice = story->notice;
    return !is_opened(story) || (notice->culprit && !text_equal(notice->webhook.culprit, notice->culprit));
}

bool webhook_must_wait(const struct webhook *webhook, const struct story *story) {
    return !is_opened(story) && !webhook->openings_left;
}

/* Slack takes only these three for commands, such as <!channel>. */
static const char *escaped(struct arena *arena, const char *text) {
    struct text safe = {.arena = arena};
    for (; *text; text++) {
        const char *entity = *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : NULL;
        text_add_bytes(&safe, entity ? entity : text, entity ? strlen(entity) : 1);
    }
    return text_string(&safe);
}

/* Within backticks, a name's stars and underscores are no formatting. A backtick itself cannot be escaped. */
static const char *code_span(struct arena *arena, const char *text) {
    char *inside = arena_copy(arena, escaped(arena, text));
    for (char *at = inside; (at = strchr(at, '`'));)
        *at = '\'';
    return arena_printf(arena, "`%s`", inside);
}

static void add_link(struct text *out, const char *url, const char *label) {
    const bool is_usable =
        url && url_is_http(url) && strlen(url) <= LONGEST_LINK && !strpbrk(url, "<>|& \r\n");
    if (is_usable)
        text_add(out, arena_printf(out->arena, " <%s|%s>", url, label));
}

static void add_credit(struct text *out, const struct story *story) {
    struct arena *arena = out->arena;
    const struct credit credit = story_credit(story);
    const char *author = credit.handle ? credit.handle : story->culprit->author;
    if (author)
        text_add(out,
                 arena_printf(arena, ", by %s", code_span(arena, quiet_text(arena, author, LONGEST_NAME))));
    if (credit.pull_request)
        text_add(out, arena_printf(arena, ", in pull request %d", credit.pull_request));
}

static const char *message_of(struct arena *arena, const struct story *story) {
    const struct notice *notice = story->notice;
    struct text out = {.arena = arena};
    if (story->sequel) {
        text_add(&out, "Over, as it has the same culprit as another: ");
        text_add(&out, code_span(arena, quiet_text(arena, notice->onset, 2 * (size_t)LONGEST_NAME)));
    } else {
        const char *news = story_is_over(story)
                               ? arena_printf(arena, "Over (%s)", story_outcome(arena, story))
                           : is_opened(story)                        ? "Culprit found"
                           : notice->webhook.stage == WEBHOOK_CLOSED ? "Back"
                                                                     : "New";
        text_add(&out, arena_printf(arena, "%s: %s", news, code_span(arena, story_headline(arena, story))));
    }
    if (story->culprit && !story_is_over(story))
        add_credit(&out, story);
    text_add(&out, ".");
    if (notice->issue.url)
        add_link(&out, notice->issue.url, arena_printf(arena, "Issue %d", notice->issue.number));
    else
        add_link(&out, notice->run_url, "The run");
    return out.bytes;
}

/* A post whose answer is lost counts as not sent: a second message does less harm than none. */
int webhook_bring_up_to_date(struct arena *arena, struct webhook *webhook, const struct story *story,
                             struct error *err) {
    const bool is_over = story_is_over(story);
    webhook->openings_left -= !is_opened(story);
    const char *body = arena_printf(arena, "{\"text\":%s}", codec_quote(arena, message_of(arena, story)));
    const char *headers[] = {"Content-Type: application/json"};
    const struct http_request request = {.method = "POST",
                                         .url = webhook->url,
                                         .headers = {headers, COUNT_OF(headers), 0},
                                         .body = body,
                                         .length = strlen(body),
                                         .unsafe_to_repeat = true,
                                         .path_is_secret = true,
                                         .alias = "$" WEBHOOK_VARIABLE};
    const double pause = webhook->next_post - clock_seconds();
    if (pause > 0)
        clock_sleep(pause);
    if (http_send(arena, &request, &(struct http_reply){0}, err))
        return -1;
    webhook->next_post = clock_seconds() + PAUSE_BETWEEN_POSTS;

    struct webhook_progress *progress = &story->notice->webhook;
    progress->stage = is_over ? WEBHOOK_CLOSED : WEBHOOK_OPENED;
    if (story->notice->culprit)
        progress->culprit = story->notice->culprit;
    say("posted to the webhook");
    return 0;
}
