/* The prompts, by their place in the sequence. */
#ifndef KERNLAP_SERVING_PROMPTS_H
#define KERNLAP_SERVING_PROMPTS_H

#include "base/text.h"

struct prompts {
    struct strings lines; /* the user's, which wrap round; with none, prompts are generated */
    int words;            /* of a generated one */
    int seed;
};

/* One prompt a line. Blank lines are passed over. */
int prompts_read(struct arena *arena, struct prompts *prompts, const char *path, struct error *err);

/* A generated prompt starts with other words each time, so that no prefix cache holds any of it. The rest is
 * the same in every run, so that runs do like work. */
const char *prompt_at(struct arena *arena, const struct prompts *prompts, size_t index, bool warming);

#endif
