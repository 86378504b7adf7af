#include "pattern/pattern.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/text.h"

enum { MOST_SEARCH_STEPS = 1000000, MOST_SEARCH_KIB = 64 << 10, LONGEST_QUOTE = 200, LONGEST_CAUSE = 256 };

struct pattern {
    const char *quote; /* for messages */
    pcre2_code *code;
};

static void *allocate(size_t size, void *arena) {
    return arena_alloc(arena, size, 1);
}

static void leave_to_arena(void *bytes, void *arena) {
    (void)bytes, (void)arena;
}

int pattern_compile(struct arena *arena, const struct pattern **pattern, const char *text,
                    struct error *err) {
    pcre2_general_context *memory = pcre2_general_context_create(allocate, leave_to_arena, arena);
    /* A subject need not be valid UTF-8. \C is refused, because it can stop inside a character. */
    const uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    struct pattern *compiled = ARENA_NEW(arena, struct pattern);
    int fault;
    size_t offset;
    compiled->quote = arena_copy(arena, text_shorten(arena, text, LONGEST_QUOTE));
    compiled->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &fault, &offset,
                                   pcre2_compile_context_create(memory));
    *pattern = compiled;
    if (compiled->code)
        return 0;
    PCRE2_UCHAR cause[LONGEST_CAUSE];
    pcre2_get_error_message(fault, cause, sizeof cause);
    return fail_input(err, "the pattern \"%s\" is malformed after %zu bytes: %s", compiled->quote, offset,
                      cause);
}

int pattern_search(const struct pattern *pattern, const char *subject, struct error *err) {
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    if (!limits || !match)
        abort(); /* only for lack of memory */
    pcre2_set_match_limit(limits, MOST_SEARCH_STEPS);
    pcre2_set_heap_limit(limits, MOST_SEARCH_KIB);
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, 0, match, limits);
    pcre2_match_data_free(match);
    pcre2_match_context_free(limits);
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
        return result >= 0;
    PCRE2_UCHAR cause[LONGEST_CAUSE];
    pcre2_get_error_message(result, cause, sizeof cause);
    return fail_input(
        err, "the pattern \"%s\" takes too much work on \"%.*s\" (%s); avoid a repeat within a repeat",
        pattern->quote, LONGEST_QUOTE, subject, cause);
}
