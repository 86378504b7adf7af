#include "prompts.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/lines.h"

enum { LARGEST_FILE = 256 << 20 };

/* Forty bits, within the first 16 tokens, which are vLLM's smallest usual block. */
enum { FRESH_WORDS = 8 };

struct reader {
    struct arena *arena;
    struct strings *lines;
};

static int take_line(void *context, const struct line *line, struct error *err) {
    struct reader *reader = context;
    const char *prompt = arena_copy_bytes(reader->arena, line->bytes, line->length);
    if (strlen(prompt) != line->length || !text_is_utf8(prompt))
        return fail_input(err, "it is not UTF-8 text");
    LIST_PUSH(reader->arena, reader->lines, prompt);
    return 0;
}

int prompts_read(struct arena *arena, struct prompts *prompts, const char *path, struct error *err) {
    struct arena scratch = {0};
    struct text contents = {.arena = &scratch};
    int result = file_read(&contents, path, LARGEST_FILE, err);
    if (result == 0)
        result = lines_of_bytes(path, text_string(&contents), contents.length, take_line,
                                &(struct reader){arena, &prompts->lines}, err);
    arena_free(&scratch);
    return result == 0 && !prompts->lines.count ? fail_input(err, "%s: it holds no prompt", path) : result;
}

const char *prompt_at(struct arena *arena, const struct prompts *prompts, size_t index, bool warming) {
    /* Common words, so that most tokenizers make one token of each. */
    static const char *const words[] = {
        "time",  "water", "house", "light", "small", "river", "green", "story", "night", "paper", "world",
        "music", "table", "stone", "early", "field", "north", "glass", "plant", "voice", "train", "cloud",
        "city",  "road",  "open",  "warm",  "book",  "tree",  "hand",  "ship",  "door",  "star"};
    if (prompts->lines.count)
        return prompts->lines.items[index % prompts->lines.count];
    struct text prompt = {.arena = arena};
    uint64_t state = hash_mix(hash_mix((uint64_t)prompts->seed * 2 + warming) + index);
    uint64_t fresh_state = hash_unique();
    for (int i = 0; i < prompts->words; i++) {
        uint64_t choice = hash_mix((i < FRESH_WORDS ? fresh_state : state) + (uint64_t)i);
        text_add(&prompt, i ? " " : "");
        text_add(&prompt, words[choice % COUNT_OF(words)]);
    }
    return text_string(&prompt);
}
