#include "gate/rule_pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/pairs.h"
#include "base/text.h"

enum { LONGEST_PATTERN = 500, MOST_OPERATORS = 20 };

struct translation {
    struct text posix;
    const char *outline; /* the pattern's operators and round brackets, with an "x" for anything else */
};

/* False for what has no counterpart. */
static bool translate(struct arena *arena, struct translation *out, const char *pattern) {
    static const struct pair classes[] = {{"\\d", "0-9"}, {"\\w", "[:alnum:]_"}, {"\\s", "[:space:]"}};
    struct text outline = {.arena = arena};
    const char *members_start =
        NULL; /* set inside square brackets, where a "]" that comes first is a member */
    if (strchr(pattern, '{') || strstr(pattern, "(?"))
        return false;
    for (const char *at = pattern; *at; at++) {
        /* A lazy "+?" matches what "+" does, but to POSIX it is an optional one. */
        if (*at == '?' && !members_start && at > pattern && at[-1] != '?' &&
            strchr("*+", outline.bytes[outline.length - 1]))
            continue;
        text_add_bytes(&outline, !members_start && strchr("()|*+?^$", *at) ? at : "x", 1);
        if (*at != '\\') {
            if (members_start && *at == '[' && at[1] &&
                strchr(":.=", at[1])) /* only POSIX gives it a meaning */
                return false;
            if (!members_start && *at == '[')
                members_start = at + 1 + (at[1] == '^');
            else if (*at == ']' && at != members_start)
                members_start = NULL;
            text_add_bytes(&out->posix, at, 1);
            continue;
        }
        const char *members = NULL;
        for (size_t i = 0; i < COUNT_OF(classes); i++)
            members = text_starts_with(at, classes[i].key) ? classes[i].value : members;
        if (!members && (members_start || !ispunct((unsigned char)at[1])))
            return false;
        at++;
        text_add(&out->posix, members ? arena_printf(arena, members_start ? "%s" : "[%s]", members)
                                      : arena_printf(arena, strchr("<>`'", *at) ? "%c" : "\\%c", *at));
    }
    out->outline = text_string(&outline);
    return true;
}

/* What a group holds, so far. */
struct group {
    bool intricate; /* an anchor, or a group that repeats */
    bool has_empty_branch, branch_may_be_empty;
};

/* glibc copies a group for each "+" round it, and follows every path through anchors and repeats that match
 * nothing. Both take exponential time. */
static const char *why_costly(const char *outline) {
    struct group open[LONGEST_PATTERN + 1] = {{.branch_may_be_empty = true}}, *group = open;
    for (const char *at = outline; *at; at++) {
        if (*at == '(') {
            *++group = (struct group){.branch_may_be_empty = true};
        } else if (*at == '|') {
            group->has_empty_branch |= group->branch_may_be_empty;
            group->branch_may_be_empty = true;
        } else {
            bool closes = *at == ')' && group > open, anchor = *at == '^' || *at == '$';
            bool may_be_empty = closes ? group->has_empty_branch || group->branch_may_be_empty : anchor;
            bool intricate = closes ? group->intricate : anchor, repeats = at[1] == '*' || at[1] == '+';
            size_t quantifiers = strspn(at + 1, "*+?");
            if (quantifiers > 2 || (quantifiers == 2 && at[2] != '?'))
                return "repeats a repetition";
            if (repeats && (intricate || may_be_empty))
                return "repeats a group that may match nothing, or that holds ^, $ or another repeated group";
            group -= closes;
            group->intricate |= intricate || (closes && repeats);
            group->branch_may_be_empty &= may_be_empty || (quantifiers && at[1] != '+');
            at += quantifiers;
        }
    }
    return NULL;
}

static size_t count_operators(const char *outline) {
    size_t count = 0;
    for (; *outline; outline++)
        count += strchr("(*+?^$", *outline) || text_starts_with(outline, "||"); /* that is a "?" too */
    return count;
}

static int refuse_malformed(const char *pattern, struct error *err) {
    return fail_input(
        err, "the pattern \"%s\" is malformed, or needs more than . * + ? | ^ $ () [] \\d \\w \\s", pattern);
}

int rule_pattern_compile(struct arena *arena, regex_t *regex, const char *pattern, struct error *err) {
    struct translation translation = {.posix.arena = arena};
    if (strlen(pattern) > LONGEST_PATTERN)
        return fail_input(err, "the pattern \"%.40s...\" is longer than %d bytes", pattern, LONGEST_PATTERN);
    if (!translate(arena, &translation, pattern))
        return refuse_malformed(pattern, err);
    if (count_operators(translation.outline) > MOST_OPERATORS)
        return fail_input(err, "the pattern \"%s\" has more than %d of * + ? ^ $ and groups", pattern,
                          MOST_OPERATORS);
    const char *why = why_costly(translation.outline);
    if (why)
        return fail_input(err, "the pattern \"%s\" %s", pattern, why);
    return regcomp(regex, text_string(&translation.posix), REG_EXTENDED | REG_NOSUB)
               ? refuse_malformed(pattern, err)
               : 0;
}
