#include "base/options.h"

#include <limits.h>
#include <string.h>

enum { HELP_COLUMN = 26, HELP_WIDTH = 100 };

static const struct option_spec common_options[] = {{"help", .help = "show this text"},
                                                    {"version", .help = "show the version"}};

/* The command's own options, and then the common ones. Returns NULL past the last. */
static const struct option_spec *option_at(const struct command_spec *command, size_t index) {
    if (index < command->option_count)
        return &command->options[index];
    index -= command->option_count;
    return index < COUNT_OF(common_options) ? &common_options[index] : NULL;
}

static struct strings choices_of(struct arena *arena, const struct option_spec *option) {
    if (option->find_choices)
        return option->find_choices(arena);
    struct strings choices = {0};
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        LIST_PUSH(arena, &choices, *choice);
    return choices;
}

static void print_option(struct arena *arena, const struct option_spec *option) {
    const char *form =
        arena_printf(arena, "  --%s %s", option->name, option->value_name ? option->value_name : "");
    printf("%-*s %s", HELP_COLUMN - 1, form, option->help);
    struct strings choices = choices_of(arena, option);
    if (choices.count && option->takes != TAKES_ANY_WORD) {
        int column = printf("\n%*schoices:", HELP_COLUMN, "");
        for (size_t i = 0; i < choices.count; i++) {
            if (column > HELP_WIDTH - (int)strlen(choices.items[i]))
                column = printf("\n%*s", HELP_COLUMN + 1, "");
            column += printf(" %s%s", choices.items[i], i + 1 < choices.count ? "," : "");
        }
    }
    putchar('\n');
}

/* Puts `first` before the text's first line, and `later` before each of the others. */
static void print_lines(const char *first, const char *later, const char *text) {
    for (const char *start = first; text && *text; start = later) {
        size_t length = strcspn(text, "\n");
        printf("%s%.*s\n", start, (int)length, text);
        text += length + (text[length] == '\n');
    }
}

static void print_help(struct arena *arena, const struct command_spec *command) {
    print_lines(arena_printf(arena, "Usage: %s ", command->name),
                arena_printf(arena, "       %s ", command->name), command->usage);
    printf("\n%s\n\nOptions:\n", command->about);
    for (size_t i = 0; option_at(command, i); i++)
        print_option(arena, option_at(command, i));
    if (command->subcommands.count)
        printf("\n%s:\n", command->subcommands.heading);
    EACH (subcommand, &command->subcommands)
        printf("  %-*s %s\n", HELP_COLUMN - 3, subcommand->key, subcommand->value);
    if (command->notes)
        printf("\n%s\n", command->notes);
}

/* tools/package/manual/generate reads this, and says what its fields are. */
static void print_option_table(struct arena *arena, const struct command_spec *command) {
    static const char *const takes[] = {"choice", "file", "folder", "word"};
    printf("command\t%s\t%s\n", command->name, command->takes_files ? "file" : "");
    print_lines("usage\t", "usage\t", command->usage);
    print_lines("about\t", "about\t", command->about);
    EACH (subcommand, &command->subcommands)
        printf("subcommand\t%s\t%s\t%s\n", subcommand->key, subcommand->value, command->subcommands.heading);
    for (size_t i = 0; option_at(command, i); i++) {
        const struct option_spec *option = option_at(command, i);
        struct strings choices = choices_of(arena, option);
        printf("option\t--%s\t%s\t%s\t%s\t%s\n", option->name, option->help,
               option->value_name ? option->value_name : "",
               option->takes || choices.count ? takes[option->takes] : "",
               strings_join(arena, &choices, " "));
    }
    print_lines("note\t", "note\t", command->notes);
}

bool option_is_question(const char *word) {
    return text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "--version") ||
           text_equal(word, "--option-table");
}

static void answer(struct arena *arena, const struct command_spec *command, const char *question) {
    if (text_equal(question, "--version"))
        printf("%s (kernlap) %s\n", command->name, KERNLAP_VERSION);
    else if (text_equal(question, "--option-table"))
        print_option_table(arena, command);
    else
        print_help(arena, command);
}

static int check_choices(struct arena *arena, const struct option_spec *option, const char *value,
                         struct error *err) {
    struct strings choices = choices_of(arena, option);
    if (!choices.count || option->takes == TAKES_ANY_WORD)
        return 0;
    struct strings given = option->kind == OPTION_NAMES ? strings_split(arena, value)
                                                        : (struct strings){.items = &value, .count = 1};
    EACH (word, &given)
        if (!strings_contain(&choices, *word))
            return fail_input(err, "\"%s\" is unknown%s", *word, text_suggest(arena, *word, &choices));
    return 0;
}

static int store_value(struct arena *arena, const struct option_spec *option, const char *value, void *field,
                       struct error *err) {
    struct strings *list = field;
    switch (option->kind) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return 0;
    case OPTION_TEXT:
        *(const char **)field = value;
        return *value ? 0 : fail_input(err, "the value is empty");
    case OPTION_CHOICE: {
        struct strings choices = choices_of(arena, option);
        for (size_t i = 0; i < choices.count; i++)
            if (text_equal(choices.items[i], value))
                *(int *)field = (int)i;
        return 0;
    }
    case OPTION_COUNT:
        return count_parse(field, value, 1, INT_MAX, err);
    case OPTION_DURATION:
        return duration_parse_positive(field, value, err);
    case OPTION_PERCENT:
        return percent_parse_number(field, value, err);
    case OPTION_NAMES:
        *list = strings_split(arena, arena_printf(arena, "%s,%s", strings_join(arena, list, ","), value));
        return list->count ? 0 : fail_input(err, "the list is empty");
    case OPTION_REPEATED:
        LIST_PUSH(arena, list, value);
        return 0;
    }
    return 0;
}

int option_set(struct arena *arena, const struct option_spec *option, const char *value, void *settings,
               struct error *err) {
    if (check_choices(arena, option, value, err))
        return -1;
    return store_value(arena, option, value, (char *)settings + option->offset, err);
}

static const struct option_spec *find_option(struct arena *arena, const struct command_spec *command,
                                             const char *word, struct error *err) {
    struct strings names = {0};
    for (size_t i = 0; i < command->option_count; i++) {
        LIST_PUSH(arena, &names, arena_printf(arena, "--%s", command->options[i].name));
        if (strcmp(names.items[i], word) == 0)
            return &command->options[i];
    }
    error_set(err, EXIT_BAD_INPUT, "unknown option %s%s", word, text_suggest(arena, word, &names));
    return NULL;
}

/* Takes the option at argv[*index] and, where it is a word of its own, its value. */
static int take_option(struct arena *arena, const struct command_spec *command, int argc, char **argv,
                       int *index, void *settings, struct error *err) {
    const char *word = argv[*index], *equals = strchr(word, '=');
    const char *name = equals ? arena_copy_bytes(arena, word, (size_t)(equals - word)) : word;
    const struct option_spec *option = find_option(arena, command, name, err);
    if (!option)
        return -1;
    const char *value = equals ? equals + 1 : "";
    if (option->kind == OPTION_FLAG && equals)
        return fail_input(err, "%s takes no value", name);
    if (option->kind != OPTION_FLAG && !equals) {
        if (*index + 1 == argc || text_starts_with(argv[*index + 1], "--"))
            return fail_input(err, "%s needs a value: %s %s", name, name, option->value_name);
        value = argv[++*index];
    }
    if (option_set(arena, option, value, settings, err))
        return fail_within(err, "%s", name);
    return 0;
}

int options_parse(struct arena *arena, const struct command_spec *command, int argc, char **argv,
                  void *settings, struct strings *operands, struct error *err) {
    bool only_operands = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (only_operands || word[0] != '-' || !word[1]) {
            if (!operands)
                return fail_input(err, "unexpected argument \"%s\"; see %s --help", word, command->name);
            LIST_PUSH(arena, operands, word);
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (option_is_question(word)) {
            answer(arena, command, word);
            return OPTIONS_ANSWERED;
        } else if (take_option(arena, command, argc, argv, &i, settings, err)) {
            return -1;
        }
    }
    return 0;
}
