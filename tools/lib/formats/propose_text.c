/* Proposes patterns for a program's lines. Lines that are built alike up to their first measurement form a
 * family, which gets one pattern. In it, what tells the family's lines apart becomes the row's name and
 * params. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "formats/console.h"
#include "formats/proposal.h"
#include "formats/unit_names.h"
#include "pattern/pattern.h"

enum { MOST_LINES = 5000, LONGEST_LINE_TRIED = 500, MOST_FAMILIES = 8, LONGEST_GROUP_NAME = 28 };

#define NUMBER "\\d[\\d.,e+-]*"
#define SETTING "\\[[^]]*]|\\([^)]*\\)|[^\\s,;:)|]+"
#define WORD "[A-Za-z_][^\\s:=,|()]*+(?! *=)"

/* A number, with the label before it and the word after it. */
#define MEASUREMENT                                                                                          \
    "(?<whole>(?:(?<label>\\b[A-Za-z_][\\w/]*|\\([\\w/µμ]+\\))(?<sign> *[:=])\\s*)?(?<![\\w.])"            \
    "(?<number>\\d[\\d,]*(?:\\.\\d+)?(?:e[-+]?\\d+)?))(?=\\s*(?<unit>[A-Za-zµμ]+(?:/"                      \
    "[A-Za-z]+)?)(?![\\w=]))?"
#define TOKEN                                                                                                \
    "(?<space>\\s+)|(?<key>[A-Za-z_]\\w*)(?<sign> *=)\\s*(?<setting>" SETTING ")|"                           \
    "(?<number>\\d[\\d.]*+)(?!\\w)|(?<words>" WORD "(?: " WORD                                               \
    "| ?\\([^()=]*\\))*|\\w[^\\s:=,|()]*)|(?<mark>.)"

/* Lines that time the script itself. */
#define CHATTER                                                                                              \
    "(?i)^\\W*(ok|done|finished|total|elapsed|average|ran|compil\\w+|buil[dt]\\w*|load\\w+|warm\\w*)\\b|%"   \
    "\\|"

struct measurement {
    const char *before, *after; /* the patterns round its number */
    const char *label, *unit;
};

enum token_kind { TOKEN_TEXT, TOKEN_NAME, TOKEN_WORDS, TOKEN_SETTING, TOKEN_NUMBER };

struct token {
    enum token_kind kind;
    const char *before, *shape; /* the patterns for what comes before its text, and for the text */
    const char *key, *text;
    bool varies;
};

struct parsed_line {
    const char *text;
    LIST_OF(struct token);
    struct {
        LIST_OF(struct measurement);
    } measurements;
};

struct family {
    struct parsed_line first; /* with the measurements of the line that has most */
    struct map cases, numbered_cases;
    size_t lines;
    const char *pattern;
    struct strings values;
    bool has_name;
};

struct text_survey {
    struct arena *arena;
    struct extractor *measurement, *token;
    const struct pattern *chatter;
    LIST_OF(struct family *);
    struct map by_shape;
    struct {
        LIST_OF(struct parsed_line);
    } headings;
};

static bool next_match(struct text_survey *survey, struct extractor *extractor, const char *subject,
                       size_t *offset, struct pairs *groups) {
    return extractor_next(extractor, survey->arena, subject, offset, groups, &(struct error){0}) > 0;
}

static const char *escaped(struct arena *arena, const char *text) {
    struct text out = {.arena = arena};
    for (; *text; text++) {
        text_add(&out, strchr("\\^$.|?*+()[]{}", *text) ? "\\" : "");
        text_add_bytes(&out, text, 1);
    }
    return text_string(&out);
}

static const char *key_pattern(struct arena *arena, const char *key, const char *sign) {
    return arena_printf(arena, "%s%s%s\\s*", escaped(arena, key), *sign == ' ' ? " *" : "",
                        sign + strspn(sign, " "));
}

/* Returns the length of what comes before the first. An amount such as "64 MB" is a size until a time or a
 * rate has come. */
static size_t find_measurements(struct text_survey *survey, struct parsed_line *line) {
    struct arena *arena = survey->arena;
    size_t head = strlen(line->text);
    struct pairs groups;
    for (size_t offset = 0; next_match(survey, survey->measurement, line->text, &offset, &groups);) {
        const char *label = pairs_get(&groups, "label"), *sign = pairs_get(&groups, "sign");
        const char *word = pairs_get(&groups, "unit"),
                   *labels_unit = label ? unit_in_name(arena, label) : NULL;
        bool is_first = !line->measurements.count;
        bool is_cost = word && !is_first && strlen(word) > 1 && strpbrk(word, "B/") && unit_direction(word);
        bool unit_follows = is_cost || (word && word_is_time_or_rate(word));
        if (!unit_follows && !labels_unit)
            continue;
        /* In "gemm: 1.5 ms" the label is the row's name. */
        bool is_labelled = label && (!is_first || !unit_follows || strchr(sign, '='));
        if (is_first)
            head = (offset < head ? offset : head) -
                   strlen(pairs_get(&groups, is_labelled ? "whole" : "number"));
        LIST_PUSH(arena, &line->measurements,
                  (struct measurement){is_labelled ? key_pattern(arena, label, sign) : "",
                                       unit_follows ? arena_printf(arena, "\\s*%s\\b", word) : "",
                                       is_labelled && unit_follows ? label : NULL,
                                       unit_follows ? word : labels_unit});
    }
    return head;
}

static struct token token_of(struct arena *arena, const struct pairs *groups, bool may_be_name) {
    const char *key = pairs_get(groups, "key"), *setting = pairs_get(groups, "setting");
    if (key) {
        const char *shape = *setting == '[' ? "\\[.*?]" : *setting == '(' ? "\\(.*?\\)" : "[^\\s,;:)|]+";
        bool is_fraction = isdigit((unsigned char)*setting) && strchr(setting, '.');
        return (struct token){is_fraction || name_is_incidental(key) ? TOKEN_NUMBER : TOKEN_SETTING,
                              key_pattern(arena, key, pairs_get(groups, "sign")), shape, key, setting};
    }
    if (pairs_get(groups, "words"))
        return (struct token){may_be_name ? TOKEN_NAME : TOKEN_WORDS, "",
                              may_be_name ? "[^=:]+?" : "[^=:,]+?", may_be_name ? "name" : "label",
                              pairs_get(groups, "words")};
    if (pairs_get(groups, "number"))
        return (struct token){TOKEN_NUMBER, "", "\\b[\\d.]+", "n", pairs_get(groups, "number")};
    return (struct token){TOKEN_TEXT,
                          pairs_get(groups, "mark") ? escaped(arena, pairs_get(groups, "mark")) : "\\s*", ""};
}

static struct parsed_line parse_line(struct text_survey *survey, const char *text) {
    struct parsed_line line = {.text = text};
    const char *head = arena_copy_bytes(survey->arena, text, find_measurements(survey, &line));
    bool may_be_name = true;
    struct pairs groups;
    head += strspn(head, " \t");
    for (size_t offset = 0; *head && next_match(survey, survey->token, head, &offset, &groups);) {
        LIST_PUSH(survey->arena, &line, token_of(survey->arena, &groups, may_be_name));
        may_be_name &= line.items[line.count - 1].kind != TOKEN_NAME;
    }
    return line;
}

static void join_family(struct text_survey *survey, const struct parsed_line *line) {
    struct arena *arena = survey->arena;
    struct text shape = {.arena = arena}, words = {.arena = arena}, numbers = {.arena = arena};
    EACH (token, line) {
        text_add(&shape, arena_printf(arena, "%d%s%s", token->kind, token->before, token->shape));
        if (token->text)
            text_add(token->kind == TOKEN_NUMBER ? &numbers : &words,
                     arena_printf(arena, "%s\n", token->text));
    }
    text_add(&shape, arena_printf(arena, "%s%s", line->measurements.items[0].before,
                                  line->measurements.items[0].after));
    struct family *family = map_get(&survey->by_shape, shape.bytes);
    if (!family && survey->count == MOST_FAMILIES)
        return;
    if (!family) {
        family = ARENA_NEW(arena, struct family);
        *family = (struct family){*line, {.arena = arena}, {.arena = arena}};
        map_add(&survey->by_shape, shape.bytes, family);
        LIST_PUSH(arena, survey, family);
    }
    for (size_t i = 0; i < line->count && i < family->first.count; i++)
        family->first.items[i].varies |= !text_equal(line->items[i].text, family->first.items[i].text);
    if (line->measurements.count > family->first.measurements.count)
        family->first.measurements = line->measurements;
    family->lines++;
    map_add(&family->cases, text_string(&words), "");
    map_add(&family->numbered_cases, arena_printf(arena, "%s%s", text_string(&words), text_string(&numbers)),
            "");
}

/* A name that PCRE2 takes for a group, and that is not in the list yet. */
static const char *new_name(struct arena *arena, struct strings *taken, const char *wanted) {
    char *stem = arena_printf(arena, "%.*s", LONGEST_GROUP_NAME, wanted);
    for (char *at = stem; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    const char *name = stem;
    for (int number = 2; strings_contain(taken, name); number++)
        name = arena_printf(arena, "%s%d", stem, number);
    LIST_PUSH(arena, taken, name);
    return name;
}

static bool needs_numbers(const struct family *family) {
    return family->numbered_cases.count > family->cases.count;
}

/* Padding beside a mark may be absent. But without the space between two fields, either could take a part of
 * the other. */
static bool is_needed_space(const struct parsed_line *line, const struct token *token) {
    bool is_last = token == &line->items[line->count - 1];
    return text_equal(token->before, "\\s*") && token > line->items && token[-1].kind != TOKEN_TEXT &&
           (is_last || token[1].kind != TOKEN_TEXT);
}

static void add_tokens(struct text *pattern, struct family *family, struct strings *groups) {
    struct arena *arena = pattern->arena;
    EACH (token, &family->first) {
        bool is_field = token->kind == TOKEN_NAME || token->kind == TOKEN_SETTING ||
                        (token->varies && (token->kind == TOKEN_WORDS || needs_numbers(family)) &&
                         !name_is_incidental(token->key));
        text_add(pattern, is_needed_space(&family->first, token) ? "\\s+" : token->before);
        if (is_field)
            text_add(pattern,
                     arena_printf(arena, "(?<%s>%s)", new_name(arena, groups, token->key), token->shape));
        else
            text_add(pattern, token->kind == TOKEN_WORDS ? escaped(arena, token->text) : token->shape);
        family->has_name |= token->kind == TOKEN_NAME;
    }
}

/* A group is named after its unit, so that families whose units differ can give one metric. */
static void describe_family(struct arena *arena, struct family *family) {
    struct text pattern = {.arena = arena};
    struct strings groups = {0}, metrics = {0};
    text_add(&pattern, "^\\s*");
    add_tokens(&pattern, family, &groups);
    EACH (each, &family->first.measurements) {
        bool is_first = each == family->first.measurements.items;
        const char *kind = unit_is_time_or_rate(each->unit) ? metric_for_unit(each->unit) : each->unit;
        const char *metric =
            new_name(arena, &metrics,
                     each->label && !is_first ? arena_printf(arena, "%s_%s", each->label, kind) : kind);
        const char *unit_word = unit_seconds(each->unit) == 1e-6 ? "us" : each->unit;
        const char *group = new_name(
            arena, &groups,
            is_first || kind == each->unit ? unit_word : arena_printf(arena, "%s_%s", metric, unit_word));
        text_add(&pattern, arena_printf(arena, "%s%s(?<%s>" NUMBER ")%s%s", is_first ? "" : "(?:.*?",
                                        each->before, group, each->after, is_first ? "" : ")?"));
        LIST_PUSH(arena, &family->values, arena_printf(arena, "%s:%s:%s", group, metric, each->unit));
    }
    family->pattern = pattern.bytes;
}

static bool covers(struct arena *arena, const struct family *family, const struct family *other) {
    const struct pattern *pattern;
    return family->pattern && pattern_compile(arena, &pattern, family->pattern, &(struct error){0}) == 0 &&
           pattern_search(pattern, other->first.text, &(struct error){0}) > 0;
}

static const char *first_key(const struct parsed_line *line) {
    EACH (token, line)
        if (token->kind == TOKEN_SETTING)
            return token->key;
    return "";
}

/* Headings are of one kind if they start with the same key. A kind whose settings never change, such as a
 * line of versions, tells no cases apart. Returns the first keys of the others. */
static struct map varying_headings(const struct text_survey *survey) {
    struct map first = {.arena = survey->arena}, varying = {.arena = survey->arena};
    EACH (line, &survey->headings) {
        struct text settings = {.arena = survey->arena};
        EACH (token, line)
            if (token->kind == TOKEN_SETTING)
                text_add(&settings, arena_printf(survey->arena, "%s=%s\n", token->key, token->text));
        if (settings.length && !map_add(&first, first_key(line), settings.bytes) &&
            !text_equal(map_get(&first, first_key(line)), settings.bytes))
            map_add(&varying, first_key(line), "");
    }
    return varying;
}

/* The pattern for the first lines that differ only in whole numbers, as in "Batch size 8"; or NULL. */
static const char *numbered_heading(const struct text_survey *survey) {
    struct arena *arena = survey->arena;
    struct map first = {.arena = arena};
    EACH (line, &survey->headings) {
        struct text shape = {.arena = arena};
        for (const char *at = escaped(arena, line->text); *at;) {
            size_t digits = strspn(at, "0123456789");
            text_add(&shape, digits ? "\\d+" : (const char[]){*at, '\0'});
            at += digits ? digits : 1;
        }
        const char *pattern = text_string(&shape);
        bool is_steady =
            !strstr(pattern, "\\d+\\.\\d+") && !strstr(pattern, "\\d+:\\d+"); /* no value or clock */
        if (is_steady && !map_add(&first, pattern, line->text) &&
            !text_equal(map_get(&first, pattern), line->text))
            return arena_printf(arena, "^(?<section>%s)$", pattern);
    }
    return NULL;
}

/* A heading such as "shape=512 causal=True" gets a pattern for its keys. All but the first may be
 * absent, so the heading that has most serves for those that start with the same key. */
static void add_heading_patterns(const struct text_survey *survey, struct strings *patterns) {
    struct arena *arena = survey->arena;
    const struct map varying = varying_headings(survey);
    struct pairs longest = {0};
    bool has_sections = false;
    EACH (line, &survey->headings) {
        struct text pattern = {.arena = arena};
        struct strings groups = {0};
        bool varies = map_get(&varying, first_key(line)) != NULL;
        EACH (token, line) {
            if (token->kind != TOKEN_SETTING || !varies)
                continue;
            bool is_first = !groups.count;
            text_add(&pattern,
                     arena_printf(arena, "%s\\b%s(?<%s>%s)%s", is_first ? "^.*?" : "(?:.*?", token->before,
                                  new_name(arena, &groups, token->key), token->shape, is_first ? "" : ")?"));
        }
        const char *known = groups.count ? pairs_get(&longest, groups.items[0]) : NULL;
        if (groups.count && (!known || strlen(known) < pattern.length) && longest.count < MOST_FAMILIES)
            pairs_set(arena, &longest, groups.items[0], pattern.bytes);
        has_sections |= text_ends_with(line->text, ":");
    }
    EACH (each, &longest)
        LIST_PUSH(arena, patterns, each->value);
    const char *section = has_sections ? "^(?<section>.+):$" : numbered_heading(survey);
    if (!longest.count && section)
        LIST_PUSH(arena, patterns, section);
}

static void survey_lines(struct text_survey *survey, const char *text) {
    struct error unused;
    if (extractor_compile(survey->arena, &survey->measurement, MEASUREMENT, &unused) ||
        extractor_compile(survey->arena, &survey->token, TOKEN, &unused) ||
        pattern_compile(survey->arena, &survey->chatter, CHATTER, &unused))
        abort(); /* they are constants */
    for (size_t i = 0; *text && i < MOST_LINES; i++, text = console_next_line(text)) {
        const char *line =
            strcspn(text, "\r\n") > LONGEST_LINE_TRIED ? "" : console_line(survey->arena, text);
        if (!*line || pattern_search(survey->chatter, line, &unused))
            continue;
        struct parsed_line parsed = parse_line(survey, line);
        if (parsed.measurements.count)
            join_family(survey, &parsed);
        else
            LIST_PUSH(survey->arena, &survey->headings, parsed);
    }
}

/* Go prints the number of CPUs and of iterations, which a guess would take for parts of the case. */
static bool propose_for_go(struct arena *arena, struct read_options *proposal, const char *text) {
    static const char *const values[] = {"ns:time:ns/op", "bytes:memory:B/op",
                                         "allocs:allocations:allocs/op"};
    if (!strstr(text, " ns/op") || !(text_starts_with(text, "Benchmark") || strstr(text, "\nBenchmark")))
        return false;
    *proposal = (struct read_options){.format = "text", .name = "name"};
    LIST_PUSH(arena, &proposal->patterns,
              "^(?<name>Benchmark\\S*?)(?:-\\d+)?\\s+\\d+\\s+(?<ns>\\S+) ns/op"
              "(?:.*\\s(?<bytes>\\d+) B/op\\s+(?<allocs>\\d+) allocs/op)?");
    for (size_t i = 0; i < COUNT_OF(values); i++)
        LIST_PUSH(arena, &proposal->values, values[i]);
    return true;
}

bool propose_for_text(struct arena *arena, struct read_options *proposal, const char *text) {
    if (propose_for_go(arena, proposal, text))
        return true;
    struct text_survey survey = {.arena = arena, .by_shape.arena = arena};
    survey_lines(&survey, text);
    EACH (family, &survey)
        describe_family(arena, *family);

    /* Two patterns that match one line would give its values twice. The one that matches more stays. */
    bool has_repeats = false;
    for (size_t i = survey.count; i-- > 0;) {
        struct family *family = survey.items[i];
        EACH (other, &survey)
            if (*other != family && covers(arena, *other, family))
                family->pattern = NULL;
        has_repeats |= family->lines > (needs_numbers(family) ? family->numbered_cases : family->cases).count;
    }
    *proposal = (struct read_options){.format = "text"};
    if (has_repeats || survey.count > 1)
        add_heading_patterns(&survey, &proposal->patterns);
    EACH (each, &survey) {
        const struct family *family = *each;
        if (!family->pattern)
            continue;
        LIST_PUSH(arena, &proposal->patterns, family->pattern);
        proposal->name = family->has_name ? "name" : proposal->name;
        EACH (value, &family->values)
            if (!strings_contain(&proposal->values, *value))
                LIST_PUSH(arena, &proposal->values, *value);
    }
    return proposal->values.count > 0;
}
