#include "formats/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum { LONGEST_NUMBER = 400 };

static size_t group_mark_length(const char *at, char mark) {
    const char *const marks[] = {mark == '.' ? "," : ".", " ",           "'", "\xc2\xa0",
                                 "\xe2\x80\xaf",          "\xe2\x80\x99"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_starts_with(at, marks[i]))
            return strlen(marks[i]);
    return 0;
}

static void copy(char **out, const char **at, size_t length) {
    memcpy(*out, *at, length);
    *out += length;
    *at += length;
}

bool csv_number(double *number, const char *cell, char mark) {
    char plain[LONGEST_NUMBER + 1], *out = plain, *end;
    const char *at = cell;
    if (strlen(cell) > LONGEST_NUMBER)
        return false;
    copy(&out, &at, *at == '-' || *at == '+');
    size_t leading = strspn(at, DIGITS);
    bool may_be_grouped = leading >= 1 && leading <= 3 && *at != '0';
    copy(&out, &at, leading);
    for (size_t gap;
         may_be_grouped && (gap = group_mark_length(at, mark)) && strspn(at + gap, DIGITS) == 3;) {
        at += gap;
        copy(&out, &at, 3);
    }
    if (*at == mark) {
        *out++ = '.';
        at++;
    }
    copy(&out, &at, strspn(at, DIGITS "eE+-"));
    *out = '\0';
    *number = strtod(plain, &end);
    return !*at && end != plain && !*end && isfinite(*number);
}

bool csv_is_number(const char *cell) {
    return csv_number(&(double){0}, cell, '.') || csv_number(&(double){0}, cell, ',');
}

bool csv_is_no_number(const char *cell) {
    static const char *const words[] = {"",   "nan", "-nan", "inf",  "-inf", "infinity",
                                        "na", "n/a", "#n/a", "none", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

void decimal_evidence_add(struct arena *arena, struct decimal_evidence *evidence, const char *cell,
                          size_t line, bool between_semicolons) {
    double with_point, with_comma;
    bool point = csv_number(&with_point, cell, '.'), comma = csv_number(&with_comma, cell, ',');
    struct decimal_witness *witness = point && !comma   ? &evidence->point
                                      : comma && !point ? &evidence->comma
                                                        : NULL;
    if (point && comma && with_point != with_comma && (strchr(cell, ',') || between_semicolons))
        witness = &evidence->either;
    if (witness && !witness->cell)
        *witness = (struct decimal_witness){arena_copy(arena, cell), line};
}

int decimal_mark_of(char *mark, size_t *line, const struct decimal_evidence *evidence, const char *given,
                    struct error *err) {
    *mark = (given ? text_equal(given, "comma") : evidence->comma.cell != NULL) ? ',' : '.';
    if (!given && evidence->point.cell && evidence->comma.cell) {
        *line = evidence->comma.line;
        return fail_input(
            err,
            "\"%s\" has a decimal comma, but \"%s\" on line %zu has a decimal point; write them "
            "alike, or give --decimal if only one is a number",
            evidence->comma.cell, evidence->point.cell, evidence->point.line);
    }
    if (!given && evidence->either.cell && !evidence->point.cell && !evidence->comma.cell) {
        *line = evidence->either.line;
        return fail_input(err,
                          "the mark in \"%s\" may be for decimals or for thousands; give --decimal point or "
                          "--decimal comma",
                          evidence->either.cell);
    }
    return 0;
}

struct weighing {
    const bool *columns;
    struct decimal_evidence evidence;
};

static int weigh_record(void *context, const struct csv_table *table, struct arena *scratch,
                        const struct strings *cells, struct error *err) {
    (void)scratch, (void)err;
    struct weighing *weighing = context;
    for (size_t i = 0; i < cells->count; i++)
        if (!weighing->columns || weighing->columns[i])
            decimal_evidence_add(table->reading->arena, &weighing->evidence, cells->items[i],
                                 table->record_line, table->separator == ';');
    return 0;
}

int csv_decimal_mark(char *mark, struct csv_table *table, const bool *columns, struct error *err) {
    const char *given = table->reading->options->decimal;
    struct csv_table ahead = *table;
    struct weighing weighing = {.columns = columns};
    if (!given && csv_visit(&ahead, weigh_record, &weighing, err)) {
        table->record_line = ahead.record_line;
        return -1;
    }
    return decimal_mark_of(mark, &table->record_line, &weighing.evidence, given, err);
}
