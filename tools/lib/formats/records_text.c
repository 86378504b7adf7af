/* The records of a text: each match of a pattern that has a value, with the fields that the others have set.
 */
#include <ctype.h>
#include <string.h>

#include "formats/console.h"
#include "formats/mapping.h"
#include "pattern/pattern.h"

enum { NEAREST_LINES = 3, LONGEST_SHOWN_LINE = 160, MOST_WORDS = 50 };

struct line_pattern {
    struct extractor *extractor;
    bool has_value;
};

struct text_walk {
    struct reading *reading;
    struct {
        LIST_OF(struct line_pattern);
    } patterns;
    struct fields headings; /* what the patterns without a value have set so far */
    fields_visitor *visit;
    void *context;
    size_t records;
};

static int compile_patterns(struct text_walk *walk, const struct mapping *mapping, struct error *err) {
    struct arena *arena = walk->reading->arena;
    for (const char *const *text = mapping->patterns; *text; text++) {
        struct line_pattern pattern = {0};
        if (extractor_compile(arena, &pattern.extractor, *text, err))
            return -1;
        for (const struct value_rule *value = mapping->values; value->field; value++)
            pattern.has_value |= strings_contain(extractor_names(pattern.extractor), value->field);
        LIST_PUSH(arena, &walk->patterns, pattern);
    }
    return 0;
}

static const char *trimmed(struct arena *arena, const char *text) {
    return console_line(arena, text + strspn(text, " \t"));
}

/* A group that took no part is cleared, or its field would be left from an earlier heading. */
static void set_heading(struct text_walk *walk, const struct line_pattern *pattern,
                        const struct pairs *groups) {
    EACH (name, extractor_names(pattern->extractor)) {
        const char *text = pairs_get(groups, *name);
        fields_set(&walk->headings, *name, text ? trimmed(walk->reading->arena, text) : "");
    }
}

static int visit_match(struct text_walk *walk, struct arena *scratch, const struct pairs *groups, size_t line,
                       struct error *err) {
    struct fields record = {.arena = scratch, .line = line};
    EACH (heading, &walk->headings)
        fields_put(&record, **heading);
    EACH (group, groups)
        fields_set(&record, group->key, trimmed(scratch, group->value));
    walk->records++;
    return walk->visit(walk->context, &record, err);
}

static int match_line(struct text_walk *walk, const struct line_pattern *pattern, const char *line,
                      size_t number, struct error *err) {
    int found = 1;
    for (size_t offset = 0; found > 0;) {
        struct arena scratch = {0};
        struct pairs groups;
        found = extractor_next(pattern->extractor, &scratch, line, &offset, &groups, err);
        if (found > 0 && !pattern->has_value)
            set_heading(walk, pattern, &groups);
        else if (found > 0 && visit_match(walk, &scratch, &groups, number, err))
            found = -1;
        arena_free(&scratch);
    }
    return found;
}

/* The plain words of the patterns: not the names of groups, nor the letter after a backslash. */
static struct strings words_of(struct arena *arena, const char *const *patterns) {
    struct strings words = {0};
    for (; *patterns; patterns++)
        for (const char *at = *patterns; *at && words.count < MOST_WORDS;) {
            size_t length = 0;
            while (isalpha((unsigned char)at[length]))
                length++;
            if (length > 1)
                LIST_PUSH(arena, &words, arena_copy_bytes(arena, at, length));
            if (text_starts_with(at, "?<") || text_starts_with(at, "?P<"))
                length = strcspn(at, ">");
            else if (*at == '\\' && at[1])
                length = 2;
            at += length ? length : 1;
        }
    return words;
}

struct near_line {
    const char *start;
    size_t number, likeness;
};

/* A line is the nearer the more of the patterns' words it has, and if it has a number. */
static size_t likeness_of(const char *start, const struct strings *words) {
    struct arena scratch = {0};
    const char *line = console_line(&scratch, start);
    size_t likeness = (*line != '\0') + (strpbrk(line, "0123456789") ? 3 : 0);
    EACH (word, words)
        likeness += strcasestr(line, *word) ? strlen(*word) : 0;
    arena_free(&scratch);
    return likeness;
}

static int refuse_unmatched(struct reading *reading, const struct mapping *mapping, const char *text,
                            struct error *err) {
    struct arena *arena = reading->arena;
    const struct strings words = words_of(arena, mapping->patterns);
    struct near_line nearest[NEAREST_LINES] = {0};
    for (size_t number = 1; *text; text = console_next_line(text), number++) {
        struct near_line line = {text, number, likeness_of(text, &words)};
        for (size_t i = 0; i < NEAREST_LINES; i++)
            if (line.likeness > nearest[i].likeness) {
                memmove(&nearest[i + 1], &nearest[i], (NEAREST_LINES - 1 - i) * sizeof line);
                nearest[i] = line;
                break;
            }
    }
    struct strings shown = {0};
    for (size_t i = 0; i < NEAREST_LINES && nearest[i].likeness; i++)
        LIST_PUSH(
            arena, &shown,
            arena_printf(arena, "line %zu \"%s\"", nearest[i].number,
                         text_shorten(arena, console_line(arena, nearest[i].start), LONGEST_SHOWN_LINE)));
    return fail_input(err, "%s: no line matches %s%s%s", reading->name,
                      mapping->is_users ? "a pattern that has a value" : "a result of this format",
                      shown.count ? "; nearest are " : "", strings_join(arena, &shown, ", "));
}

/* A line that another program's message has cut in two becomes whole again. */
static int remove_noise(struct arena *arena, const char **text, const char *noise, struct error *err) {
    struct extractor *extractor;
    struct text quiet = {.arena = arena};
    if (extractor_compile(arena, &extractor, noise, err))
        return -1;
    int found = 0;
    for (const char *at = *text; *at && found >= 0; at = console_next_line(at)) {
        struct arena scratch = {0};
        struct pairs groups;
        const char *line = console_line(&scratch, at);
        found = extractor_next(extractor, &scratch, line, &(size_t){0}, &groups, err);
        const char *kept = found > 0 ? pairs_get(&groups, "kept") : arena_printf(&scratch, "%s\n", line);
        text_add_bulk(&quiet, kept, strlen(kept));
        arena_free(&scratch);
    }
    *text = text_string(&quiet);
    return found < 0 ? -1 : 0;
}

int records_of_text(struct reading *reading, const struct mapping *mapping, const char *text,
                    fields_visitor *visit, void *context, struct error *err) {
    struct text_walk walk = {reading, .headings.arena = reading->arena, .visit = visit, .context = context};
    if (compile_patterns(&walk, mapping, err) ||
        (mapping->noise && remove_noise(reading->arena, &text, mapping->noise, err)))
        return fail_within(err, "%s", reading->name);
    size_t number = 1;
    for (const char *at = text; *at; at = console_next_line(at), number++) {
        struct arena scratch = {0};
        const char *line = console_line(&scratch, at);
        int result = 0;
        for (size_t i = 0; *line && result == 0 && i < walk.patterns.count; i++)
            result = match_line(&walk, &walk.patterns.items[i], line, number, err);
        arena_free(&scratch);
        if (result)
            return fail_within(err, "%s:%zu", reading->name, number);
    }
    return walk.records ? 0 : refuse_unmatched(reading, mapping, text, err);
}
