#include "pattern/pattern.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MOST_SEARCH_STEPS = 1000000, MOST_SEARCH_KIB = 64 << 10, LONGEST_QUOTE = 200, LONGEST_CAUSE = 256 };

/* An extractor's allowance. A usual pattern takes a few steps for each byte. */
enum { FREE_STEPS = 20000000, STEPS_PER_BYTE = 500 };

struct pattern {
    const char *quote; /* for messages */
    pcre2_code *code;
};

struct extractor {
    struct pattern pattern;
    struct strings names;
    const char **name_of_group; /* by its number; NULL for one that has none */
    pcre2_match_context *limits;
    pcre2_match_data *match;
    size_t subject_length, last_position;
    int64_t steps_left;
};

static void *allocate(size_t size, void *arena) {
    return arena_alloc(arena, size, 1);
}

static void leave_to_arena(void *bytes, void *arena) {
    (void)bytes, (void)arena;
}

static pcre2_general_context *memory_of(struct arena *arena) {
    return pcre2_general_context_create(allocate, leave_to_arena, arena);
}

static int compile(struct arena *arena, struct pattern *pattern, const char *text, uint32_t options,
                   struct error *err) {
    int fault;
    size_t offset;
    options |= PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C; /* \C can stop inside a character */
    pattern->quote = arena_copy(arena, text_shorten(arena, text, LONGEST_QUOTE));
    pattern->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &fault, &offset,
                                  pcre2_compile_context_create(memory_of(arena)));
    if (pattern->code)
        return 0;
    PCRE2_UCHAR cause[LONGEST_CAUSE];
    pcre2_get_error_message(fault, cause, sizeof cause);
    return fail_input(err, "the pattern \"%s\" is malformed after %zu bytes: %s", pattern->quote, offset,
                      cause);
}

static pcre2_match_context *search_limits(pcre2_general_context *memory) {
    pcre2_match_context *limits = pcre2_match_context_create(memory);
    if (!limits)
        abort(); /* only for lack of memory */
    pcre2_set_match_limit(limits, MOST_SEARCH_STEPS);
    pcre2_set_heap_limit(limits, MOST_SEARCH_KIB);
    return limits;
}

/* Turns what pcre2_match returned into 1, 0 or -1. */
static int outcome(const struct pattern *pattern, const char *subject, int result, struct error *err) {
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
        return result >= 0;
    PCRE2_UCHAR cause[LONGEST_CAUSE];
    pcre2_get_error_message(result, cause, sizeof cause);
    return fail_input(err,
                      "the pattern \"%s\" takes too much work on \"%.*s\" (%s); avoid a repeat within a "
                      "repeat, and start with ^ or with plain text",
                      pattern->quote, LONGEST_QUOTE, subject, cause);
}

int pattern_compile(struct arena *arena, const struct pattern **pattern, const char *text,
                    struct error *err) {
    struct pattern *compiled = ARENA_NEW(arena, struct pattern);
    *pattern = compiled;
    return compile(arena, compiled, text, PCRE2_MATCH_INVALID_UTF, err);
}

int pattern_search(const struct pattern *pattern, const char *subject, struct error *err) {
    pcre2_match_context *limits = search_limits(NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    if (!match)
        abort(); /* only for lack of memory */
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, 0, match, limits);
    pcre2_match_data_free(match);
    pcre2_match_context_free(limits);
    return outcome(pattern, subject, result, err);
}

/* PCRE2 calls this before each item of the pattern. Its own limit starts anew at each place in a subject, and
 * counts a repeat that runs over a whole line as one step. */
static int count_step(pcre2_callout_block *step, void *context) {
    enum { BYTES_PER_STEP = 8 };
    struct extractor *extractor = context;
    size_t position = step->current_position;
    size_t advance = position > extractor->last_position ? position - extractor->last_position : 0;
    extractor->last_position = position;
    extractor->steps_left -= 1 + (int64_t)(advance / BYTES_PER_STEP);
    return extractor->steps_left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

/* Each entry of PCRE2's table is a group's number in two bytes, and then its name. Equal names are together.
 */
static void list_names(struct arena *arena, struct extractor *extractor) {
    uint32_t groups, entries, entry_size;
    PCRE2_SPTR entry;
    pcre2_pattern_info(extractor->pattern.code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pcre2_pattern_info(extractor->pattern.code, PCRE2_INFO_NAMECOUNT, &entries);
    pcre2_pattern_info(extractor->pattern.code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(extractor->pattern.code, PCRE2_INFO_NAMETABLE, (void *)&entry);
    extractor->name_of_group = ARENA_ARRAY(arena, const char *, groups + 1);
    for (const char *previous = NULL; entries--; entry += entry_size) {
        const char *name = (const char *)entry + 2;
        extractor->name_of_group[entry[0] << 8 | entry[1]] = name;
        if (!text_equal(name, previous))
            LIST_PUSH(arena, &extractor->names, name);
        previous = name;
    }
}

int extractor_compile(struct arena *arena, struct extractor **extractor, const char *text,
                      struct error *err) {
    struct extractor *made = ARENA_NEW(arena, struct extractor);
    *extractor = made;
    if (compile(arena, &made->pattern, text, PCRE2_DUPNAMES | PCRE2_AUTO_CALLOUT, err))
        return -1;
    list_names(arena, made);
    made->limits = search_limits(memory_of(arena));
    made->match = pcre2_match_data_create_from_pattern(made->pattern.code, memory_of(arena));
    made->steps_left = FREE_STEPS;
    pcre2_set_callout(made->limits, count_step, made);
    return 0;
}

const struct strings *extractor_names(const struct extractor *extractor) {
    return &extractor->names;
}

int extractor_next(struct extractor *extractor, struct arena *arena, const char *subject, size_t *offset,
                   struct pairs *groups, struct error *err) {
    if (*offset == 0) {
        extractor->subject_length = strlen(subject);
        extractor->steps_left += STEPS_PER_BYTE * (int64_t)extractor->subject_length;
    }
    if (*offset > extractor->subject_length)
        return 0;
    extractor->last_position = *offset;
    int result = pcre2_match(extractor->pattern.code, (PCRE2_SPTR)subject, extractor->subject_length, *offset,
                             PCRE2_NO_UTF_CHECK, extractor->match, extractor->limits);
    if (result < 0)
        return outcome(&extractor->pattern, subject, result, err);

    const size_t *bounds = pcre2_get_ovector_pointer(extractor->match);
    *groups = (struct pairs){0};
    for (size_t group = 1; group < (size_t)result; group++) {
        size_t start = bounds[2 * group], end = bounds[2 * group + 1];
        const char *name = extractor->name_of_group[group];
        if (name && start != PCRE2_UNSET && start <= end)
            pairs_set(arena, groups, name, arena_copy_bytes(arena, subject + start, end - start));
    }
    /* A match that takes no text is the last, or it would be found for ever. */
    bool has_moved = bounds[1] > *offset && bounds[1] < extractor->subject_length;
    *offset = has_moved ? bounds[1] : SIZE_MAX;
    return 1;
}
