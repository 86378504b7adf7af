/* The words in which a story is told. The same story always gets the same words, so that a change of words is
 * a change of facts. */
#ifndef KERNLAP_NOTIFY_WORDING_H
#define KERNLAP_NOTIFY_WORDING_H

#include "notify/story.h"

/* "gemm on h100 and 2 more are up to 12.0% slower since 0a1b2c3d4e: Use fp32". It is one line of plain text,
 * of at most 256 bytes, and mentions nobody. The story must have a casualty. */
const char *story_headline(struct arena *arena, const struct story *story);

/* "2 recovered, 1 waived", for a story that is over. */
const char *story_outcome(struct arena *arena, const struct story *story);

extern const char *const standing_words[STANDING_COUNT];

/* What GitHub has said of the story's culprit, or else what the commit itself tells. */
struct credit story_credit(const struct story *story);

/* One printable line of at most `limit` bytes and an ellipsis, in which no "@name" calls anyone. */
const char *quiet_text(struct arena *arena, const char *text, size_t limit);

/* Markdown of at most `limit` bytes, which should be 60,000 or more. `home` is the repository's page. */
const char *story_markdown(struct arena *arena, const struct story *story, const char *home, size_t limit);

struct waiver_offer {
    const char *yaml; /* empty if nothing is open */
    bool is_broad;    /* there were too many to name, so it covers whole suites */
};

/* Waivers, of at most `limit` bytes, that cover the story's open incidents. */
struct waiver_offer story_waivers(struct arena *arena, const struct story *story, size_t limit);

#endif
