/* One table of options gives a command its parser and its help. tools/package/manual reads that help. */
#ifndef KERNLAP_BASE_OPTIONS_H
#define KERNLAP_BASE_OPTIONS_H

#include <stdio.h>

#include "base/quantity.h"
#include "base/text.h"

/* What an option's value is, and the type of the field that receives it. */
enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char *, never empty */
    OPTION_COUNT,    /* int, 1 or more */
    OPTION_DURATION, /* double: seconds, above zero */
    OPTION_PERCENT,  /* struct number: a fraction */
    OPTION_NAMES,    /* struct strings: "a,b", and it may be repeated */
    OPTION_REPEATED, /* struct strings: one item each time that it is given */
};

struct option_spec {
    const char *name; /* without the dashes */
    const char *value_name;
    enum option_kind kind;
    size_t offset; /* of the field in the command's settings */
    const char *help;
};

struct command_spec {
    const char *name;
    const char *usage; /* one form a line, each without the command's name */
    const char *about;
    const struct option_spec *options;
    size_t option_count;
    const char *notes; /* shown after the options; may be NULL */
};

enum { OPTIONS_ANSWERED = 1 };

/* Fills `settings`, leaving the fields of absent options alone. Other words go to `operands`, or are refused
 * if that is NULL. Returns 0, -1, or OPTIONS_ANSWERED once --help or --version is on standard output.
 * Abbreviations are refused: a later option would make them ambiguous and break a user's workflow. */
int options_parse(struct arena *arena, const struct command_spec *command, int argc, char **argv,
                  void *settings, struct strings *operands, struct error *err);

#endif
