#include "base/options.h"

#include <limits.h>
#include <string.h>

#include "base/quantity.h"

static void print_option(FILE *out, const char *name, const char *value_name, const char *help) {
    enum { HELP_COLUMN = 26 };
    int width = fprintf(out, "  --%s %s", name, value_name ? value_name : "");
    fprintf(out, "%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", help);
}

static void print_help(FILE *out, const struct command_spec *command) {
    const char *label = "Usage:";
    for (const char *form = command->usage; *form; label = "") {
        size_t length = strcspn(form, "\n");
        fprintf(out, "%-6s %s %.*s\n", label, command->name, (int)length, form);
        form += length + (form[length] == '\n');
    }
    fprintf(out, "\n%s\n\nOptions:\n", command->about);
    for (size_t i = 0; i < command->option_count; i++)
        print_option(out, command->options[i].name, command->options[i].value_name, command->options[i].help);
    print_option(out, "help", NULL, "show this text");
    print_option(out, "version", NULL, "show the version");
    if (command->notes)
        fprintf(out, "\n%s\n", command->notes);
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
    case OPTION_COUNT:
        return count_parse(field, value, 1, INT_MAX, err);
    case OPTION_DURATION:
        return duration_parse_positive(field, value, err);
    case OPTION_PERCENT:
        ((struct number *)field)->known = true;
        return percent_parse(&((struct number *)field)->value, value, err);
    case OPTION_NAMES:
        *list = strings_split(arena, arena_printf(arena, "%s,%s", strings_join(arena, list, ","), value));
        return list->count ? 0 : fail_input(err, "the list is empty");
    case OPTION_REPEATED:
        LIST_PUSH(arena, list, value);
        return 0;
    }
    return 0;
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
    if (store_value(arena, option, value, (char *)settings + option->offset, err))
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
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(stdout, command);
            return OPTIONS_ANSWERED;
        } else if (strcmp(word, "--version") == 0) {
            printf("%s (kernlap) %s\n", command->name, KERNLAP_VERSION);
            return OPTIONS_ANSWERED;
        } else if (take_option(arena, command, argc, argv, &i, settings, err)) {
            return -1;
        }
    }
    return 0;
}
