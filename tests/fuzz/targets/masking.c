/* A command's output, and the secrets in it. */
#include <jansson.h>
#include <string.h>

#include "mask/stream.h"
#include "mask/variables.h"
#include "targets.h"

static struct text masked(struct arena *arena, const struct masker *masker, enum mask_style style,
                          const struct text *text, size_t piece) {
    struct mask_stream stream = {.masker = masker, .style = style};
    struct text all = {.arena = arena};
    for (size_t at = 0; at < text->length; at += piece) {
        size_t left = text->length - at;
        const struct text *part = mask_stream_add(&stream, text->bytes + at, left < piece ? left : piece);
        text_add_bytes(&all, part->bytes, part->length);
    }
    const struct text *rest = mask_stream_end(&stream);
    text_add_bytes(&all, rest->bytes, rest->length);
    mask_stream_free(&stream);
    return all;
}

static bool is_json(const struct text *text) {
    json_t *document = json_loadb(text->bytes, text->length, JSON_DECODE_INT_AS_REAL, NULL);
    bool valid = document != NULL;
    json_decref(document);
    return valid;
}

/* The parts are a token, some other variable's value, and the output. */
void fuzz_masking(struct trial *trial) {
    struct arena *arena = trial->arena;
    const char *token = trial_part(trial).bytes, *other = trial_part(trial).bytes;
    const struct text output = trial_part(trial);
    struct masker *masker = masker_new(arena);
    struct variable_rules rules = {.public_words = ""};
    mask_variable(masker, &rules, "A_TOKEN", token);
    mask_variable(masker, &rules, "A_KEY", other);

    struct text whole[MASK_BINARY + 1];
    for (enum mask_style style = MASK_PROSE; style <= MASK_BINARY; style++) {
        whole[style] = masked(arena, masker, style, &output, output.length);
        struct text piecemeal = masked(arena, masker, style, &output, 3);
        REQUIRE(whole[style].length == piecemeal.length &&
                memcmp(whole[style].bytes, piecemeal.bytes, piecemeal.length) == 0);
    }
    REQUIRE(whole[MASK_BINARY].length == output.length);

    size_t length = strlen(token);
    bool is_distinct = length >= 12 && strspn(token, "abcdefghijklmnopqrstuvwxyz") == length;
    if (is_distinct)
        for (enum mask_style style = MASK_PROSE; style <= MASK_BINARY; style++)
            REQUIRE_THAT(!memmem(whole[style].bytes, whole[style].length, token, length), token);

    /* A secret that is made of JSON's own bare words and punctuation can hardly be hidden in valid JSON. */
    if (is_distinct && is_json(&output))
        REQUIRE_THAT(is_json(&whole[MASK_DATA]), whole[MASK_DATA].bytes);
}
