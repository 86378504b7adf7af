#include "notify/wording.h"

#include <math.h>
#include <string.h>

#include "model/finding.h"

enum { LONGEST_HEADLINE = 240, LONGEST_LABEL = 90, SHORT_COMMIT = 10 };

#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

const char *const standing_words[STANDING_COUNT] = {
    [STANDING_OPEN] = "open",
    [STANDING_RECOVERED] = "recovered",
    [STANDING_WAIVED] = "waived",
    [STANDING_ACQUITTED] = "put down to the machine",
    [STANDING_ENDED] = "no longer compared",
    [STANDING_RETIRED] = "retired",
};

const char *quiet_text(struct arena *arena, const char *text, size_t limit) {
    struct text quiet = {.arena = arena};
    for (const char *at = text_printable(arena, text); *at; at++) {
        text_add_bytes(&quiet, at, 1);
        if (*at == '@' && !text_starts_with(at + 1, ZERO_WIDTH_SPACE))
            text_add(&quiet, ZERO_WIDTH_SPACE);
    }
    return text_shorten(arena, text_string(&quiet), limit);
}

static const char *what_is_wrong(struct arena *arena, const struct story *story) {
    const struct casualty *first = &story->items[0], *last = &story->items[story->count - 1];
    if (first->incident->kind == INCIDENT_BROKEN)
        return last->incident->kind == INCIDENT_BROKEN ? "broken" : "broken or slower";
    if (!isfinite(first->loss) || first->loss <= 0)
        return "slower";
    /* Where an incident has two culprits, each answers only for its own step. */
    const bool is_shared = first->culprit && first->incident->evidence.culprits.count > 1;
    const bool has_own_size = is_shared && first->culprit->paired.change.known;
    const double loss = has_own_size ? fabs(first->culprit->paired.change.value) : first->loss;
    return arena_printf(arena, "%s%.1f%% slower", story->count > 1 ? "up to " : "", 100 * loss);
}

static const char *since_when(struct arena *arena, const struct story *story) {
    const struct culprit *culprit = story->culprit;
    const char *run = story->items[0].incident->since.id;
    if (!culprit)
        return run ? arena_printf(arena, " since run %s", run) : "";
    if (culprit->commits.count > 1)
        return arena_printf(arena, " since one of %zu commits up to %.*s", culprit->commits.count,
                            SHORT_COMMIT, culprit_commit(culprit));
    return arena_printf(arena, " since %.*s%s%s", SHORT_COMMIT, culprit_commit(culprit),
                        culprit->subject ? ": " : "", culprit->subject ? culprit->subject : "");
}

const char *story_headline(struct arena *arena, const struct story *story) {
    const char *label = quiet_text(arena, row_label(arena, &story->items[0].incident->series), LONGEST_LABEL);
    const char *subject = story->count > 1
                              ? arena_printf(arena, "%s and %zu more are", label, story->count - 1)
                              : arena_printf(arena, "%s is", label);
    const char *whole =
        arena_printf(arena, "%s %s%s", subject, what_is_wrong(arena, story), since_when(arena, story));
    return quiet_text(arena, whole, LONGEST_HEADLINE);
}

const char *story_outcome(struct arena *arena, const struct story *story) {
    struct strings parts = {0};
    for (int standing = 0; standing < STANDING_COUNT; standing++) {
        const size_t count = story->counts[standing];
        if (count && count == story->count)
            return standing_words[standing];
        if (count)
            LIST_PUSH(arena, &parts, arena_printf(arena, "%zu %s", count, standing_words[standing]));
    }
    return strings_join(arena, &parts, ", ");
}

struct credit story_credit(const struct story *story) {
    const struct culprit *culprit = story->culprit;
    struct credit credit = {culprit_commit(culprit), culprit->handle, culprit->pull_request};
    const struct credit *learnt = &story->notice->credit;
    if (!text_equal(learnt->commit, credit.commit))
        return credit;
    credit.handle = learnt->handle ? learnt->handle : credit.handle;
    credit.pull_request = learnt->pull_request ? learnt->pull_request : credit.pull_request;
    return credit;
}
