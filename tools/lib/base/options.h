/* One table of options gives a command its parser, its help, its man page and its completion. */
#ifndef KERNLAP_BASE_OPTIONS_H
#define KERNLAP_BASE_OPTIONS_H

#include <stdio.h>

#include "base/pairs.h"
#include "base/quantity.h"

/* A table gives a spec's first members in order, and leaves out those of the rest that it has no use for. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* What an option's value is, and the type of the field that receives it. */
enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char *, never empty */
    OPTION_CHOICE,   /* int or an enum: the value's position among the option's choices */
    OPTION_COUNT,    /* int, 1 or more */
    OPTION_DURATION, /* double: seconds, above zero */
    OPTION_PERCENT,  /* struct number: a fraction */
    OPTION_NAMES,    /* struct strings: "a,b", and it may be repeated */
    OPTION_REPEATED, /* struct strings: one item each time that it is given */
};

/* What a shell offers for a value. With TAKES_ANY_WORD it offers the choices, but the parser takes others. */
enum option_takes { TAKES_FILE = 1, TAKES_FOLDER, TAKES_ANY_WORD };

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables give the members in this order */
struct option_spec {
    const char *name; /* without the dashes */
    const char *value_name;
    enum option_kind kind;
    size_t offset; /* of the field in the command's settings */
    const char *help;

    /* These are optional. The parser refuses a value that is not among an option's choices. */
    enum option_takes takes;
    const char *const *choices;                          /* ended by NULL, as CHOICES does it */
    struct strings (*find_choices)(struct arena *arena); /* instead, for the names in another table */
};

/* The words that may follow a program's name, each with a summary. */
struct subcommand_list {
    const char *heading;
    LIST_OF(struct pair);
};

struct command_spec {
    const char *name;
    const char *usage; /* one form a line, each without the command's name */
    const char *about;
    const struct option_spec *options;
    size_t option_count;

    /* These are optional. */
    const char *notes; /* shown after the options */
    bool takes_files;  /* its operands are paths */
    struct subcommand_list subcommands;
};

enum { OPTIONS_ANSWERED = 1 };

/* Fills `settings`, leaving the fields of absent options alone. Other words go to `operands`, or are refused
 * if that is NULL. Returns 0, -1, or OPTIONS_ANSWERED once it has answered a question.
 * Abbreviations are refused: a later option would make them ambiguous and break a user's workflow. */
int options_parse(struct arena *arena, const struct command_spec *command, int argc, char **argv,
                  void *settings, struct strings *operands, struct error *err);

/* Checks and stores one value, for an option that is given elsewhere than on the command line. */
int option_set(struct arena *arena, const struct option_spec *option, const char *value, void *settings,
               struct error *err);

/* Returns true for the options that ask about the command itself, such as --help and --version. */
bool option_is_question(const char *word);

#endif
