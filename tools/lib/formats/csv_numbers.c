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

/* The first cell of a kind. */
struct witness {
    const char *cell;
    size_t line;
};

struct evidence {
    const bool *columns;
    struct witness point, comma, either;
};

static void weigh(struct evidence *evidence, const struct csv_table *table, const char *cell) {
    double with_point, with_comma;
    bool point = csv_number(&with_point, cell, '.'), comma = csv_number(&with_comma, cell, ',');
    struct witness *witness = point && !comma ? &evidence->point : comma && !point ? &evidence->comma : NULL;
    /* Where decimals have commas, cells are parted by semicolons; so elsewhere 1.234 is what it seems. */
    if (point && comma && with_point != with_comma && (strchr(cell, ',') || table->separator == ';'))
        witness = &evidence->either;
    if (witness && !witness->cell)
        *witness = (struct witness){arena_copy(table->reading->arena, cell), table->record_line};
}

static int weigh_record(void *context, const struct csv_table *table, struct arena *scratch,
                        const struct strings *cells, struct error *err) {
    (void)scratch, (void)err;
    struct evidence *evidence = context;
    for (size_t i = 0; i < cells->count; i++)
        if (!evidence->columns || evidence->columns[i])
            weigh(evidence, table, cells->items[i]);
    return 0;
}

int csv_decimal_mark(char *mark, struct csv_table *table, const bool *columns, struct error *err) {
    const char *given = table->reading->options->decimal;
    struct csv_table ahead = *table;
    struct evidence evidence = {.columns = columns};
    if (!given && csv_visit(&ahead, weigh_record, &evidence, err)) {
        table->record_line = ahead.record_line;
        return -1;
    }
    *mark = text_equal(given, "comma") || evidence.comma.cell ? ',' : '.';
    if (evidence.point.cell && evidence.comma.cell) {
        table->record_line = evidence.comma.line;
        return fail_input(
            err,
            "\"%s\" has a decimal comma, but \"%s\" on line %zu has a decimal point; write them "
            "alike, or give --decimal if only one is a number",
            evidence.comma.cell, evidence.point.cell, evidence.point.line);
    }
    if (evidence.either.cell && !evidence.point.cell && !evidence.comma.cell) {
        table->record_line = evidence.either.line;
        return fail_input(err,
                          "the mark in \"%s\" may be for decimals or for thousands; give --decimal point or "
                          "--decimal comma",
                          evidence.either.cell);
    }
    return 0;
}
