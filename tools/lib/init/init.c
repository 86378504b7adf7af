#include "init/init.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/embed.h"
#include "checkout/own_paths.h"
#include "report/reports.h"
#include "run/shell.h"

EMBED_TEXT(nightly_template, "tools/lib/init/nightly.yml");
EMBED_TEXT(pull_request_template, "tools/lib/init/pull-request.yml");

/* The build names the repository that it came from, where that is on GitHub. */
#define UNKNOWN_REPOSITORY "OWNER/kernlap"
#ifndef KERNLAP_REPOSITORY
#define KERNLAP_REPOSITORY UNKNOWN_REPOSITORY
#endif

enum { MOST_ROWS_SHOWN = 20, MOST_FILES_SHOWN = 5 };

static void print_line(struct arena *arena, const char *indent, const char *text) {
    printf("%s%s\n", indent, text_printable(arena, text));
}

static void explain_no_rows(struct arena *arena, const struct init_request *request,
                            const struct observation_of_command *seen) {
    struct strings typed = {0};
    EACH (word, &request->command)
        LIST_PUSH(arena, &typed, shell_word(arena, *word));
    const char *setup =
        request->setup ? arena_printf(arena, "--setup %s ", shell_word(arena, request->setup)) : "";
    puts(seen->output.count ? "\nThe command ended well, but reported no rows. Its last lines were:"
                            : "\nThe command ended well, but printed nothing and reported no rows.");
    EACH (line, &seen->output)
        print_line(arena, "  | ", text_shorten(arena, *line, 200));
    for (size_t i = 0; i < seen->written.count && i < MOST_FILES_SHOWN; i++)
        print_line(arena, "",
                   arena_printf(arena, "It wrote %s, which is in no format that kernlap knows.",
                                seen->written.items[i]));
    puts("\nNothing was written. To go on, do one of these, and run `kernlap init` again:");
    if (seen->advice)
        print_line(arena, "- ", seen->advice);
    else
        puts("- Have it print each result on standard output with its unit, as in \"gemm n=512: 1.25 ms\".");
    puts("- Have it append a line for each result to the file $KERNLAP_RESULTS, or print only such lines:\n"
         "  {\"row\": \"gemm\", \"value\": 1.25, \"unit\": \"ms\"}");
    print_line(arena, "- ",
               arena_printf(arena, "Time the whole command: kernlap init --timed %s-- %s", setup,
                            strings_join(arena, &typed, " ")));
}

static void show_rows(struct arena *arena, const struct observation_of_command *seen) {
    static const struct column columns[] = {{"row", false},  {"params", false}, {"metric", false},
                                            {"value", true}, {"better", false}, {"note", false}};
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    struct text out = {.arena = arena};
    struct map rows = {.arena = arena};
    EACH (row, &seen->rows) {
        if (!map_add(&rows, row_key(arena, row), row) || rows.count > MOST_ROWS_SHOWN)
            continue;
        const char *note = row->status != STATUS_OK ? row->reason ? row->reason : status_names[row->status]
                           : row->better ? NULL
                                                    : "say which way is better, or the gate fails it";
        table_add_row(&table, (const char *[]){row->name, pairs_text(arena, &row->params), row->metric,
                                               value_text(arena, row->value, row->unit, row->value.value),
                                               direction_names[row->better], note});
    }
    table_write(&out, &table, REPORT_TEXT);
    const char *place = seen->results ? seen->results : seen->format ? "what it printed" : "$KERNLAP_RESULTS";
    if (seen->mapping.values.count) {
        print_line(arena, "\n",
                   arena_printf(arena, "No known format fits %s. This mapping is a guess:", place));
        puts("");
        char *lines = arena_copy(arena, init_format_text(arena, seen));
        for (const char *line; (line = strsep(&lines, "\n")) && *line;)
            print_line(arena, "  ", line);
        printf("\nIt gives %zu row%s. Check them, and if need be mend the mapping in " DEFAULT_SUITE ":\n",
               rows.count, plural(rows.count));
    } else if (!text_equal(seen->format, WALL_TIME_FORMAT))
        print_line(arena, "\n",
                   arena_printf(arena, "Found %zu row%s in %s%s:", rows.count, plural(rows.count), place,
                                seen->format ? arena_printf(arena, ", as %s", seen->format) : ""));
    puts("");
    fputs(text_string(&out), stdout);
    if (rows.count > MOST_ROWS_SHOWN)
        printf("and %zu more\n", rows.count - MOST_ROWS_SHOWN);
    EACH (doubt, &seen->doubts)
        print_line(arena, "warning: ", *doubt);
    puts("");
}

static int write_new(struct arena *arena, const char *path, const char *text, struct error *err) {
    struct stat existing;
    if (lstat(path, &existing) == 0) {
        print_line(arena, "Kept  ", arena_printf(arena, "%s, which was there already", path));
        return 0;
    }
    if (file_replace(path, text, strlen(text), err))
        return -1;
    print_line(arena, "Wrote ", path);
    return 0;
}

static const char *replace_all(struct arena *arena, const char *text, const char *mark, const char *value) {
    struct text result = {.arena = arena};
    for (const char *found; (found = strstr(text, mark)); text = found + strlen(mark)) {
        text_add_bytes(&result, text, (size_t)(found - text));
        text_add(&result, value);
    }
    text_add(&result, text);
    return result.bytes;
}

static int write_workflow(struct arena *arena, const char *name, const char *template, const char *uses,
                          struct error *err) {
    const char *at = strchr(uses, '@');
    const char *text =
        replace_all(arena, template, "@REPOSITORY@", arena_copy_bytes(arena, uses, (size_t)(at - uses)));
    text = replace_all(arena, replace_all(arena, text, "@REF@", at + 1), "@SUITE@", DEFAULT_SUITE);
    return write_new(arena, arena_printf(arena, ".github/workflows/kernlap-%s.yml", name), text, err);
}

static int check_request(const struct project *project, const struct init_request *request, const char *uses,
                         struct error *err) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./@";
    const char *at = strchr(uses, '@'), *slash = strchr(uses, '/');
    if (!request->command.count)
        return fail_input(
            err, "name the command that runs your benchmark, as in `kernlap init -- python bench.py`");
    EACH (word, &request->command)
        if (!text_is_utf8(*word))
            return fail_input(err, "a suite is UTF-8 text, and the command is not; put it in a script");
    if (uses[strspn(uses, allowed)] || !at || !at[1] || !slash || slash == uses || slash + 1 >= at)
        return fail_input(err, "--uses: write it as OWNER/REPOSITORY@VERSION");
    if (*project->below)
        return fail_input(err, "the workflows start commands at the top of the checkout, so run this in %s",
                          project->top);
    if (file_exists(DEFAULT_SUITE))
        return fail_input(err, DEFAULT_SUITE
                          " is there already; add the command to its variants, or move it away to "
                          "start again");
    return 0;
}

static void say_next_steps(struct arena *arena, const struct build_proposal *build,
                           const struct init_request *request, const char *uses, const char *python) {
    puts("");
    if (python)
        print_line(
            arena, "",
            arena_printf(
                arena,
                "The suite does not name %s, which other machines lack. Activate it before you run kernlap.",
                python));
    if (!build->setup)
        puts("The suite has no `setup`. Add the command that builds your code, or other commits will run\n"
             "today's build. If there is nothing to build, say so with `setup: \"true\"`.");
    else if (!request->setup)
        printf("Its `setup` is a guess for a %s project, and has not been run yet.\n", build->kind);
    if (text_starts_with(uses, UNKNOWN_REPOSITORY "@"))
        puts("In both workflows, replace " UNKNOWN_REPOSITORY
             " by the GitHub repository that you got kernlap from.");
    puts("Next: `kernlap run` measures and stores a first night, and `kernlap diff` compares your changes "
         "with the\n"
         "default branch. Commit the new files to start the nightly and the pull-request gate.");
}

/* A path, and not a script or a name on PATH. init builds nothing unasked, as it runs in the user's checkout.
 */
static bool is_absent_program(const char *word) {
    return strchr(word, '/') && !strchr(word, ' ') && !file_exists(word);
}

/* The suite is for other machines too, where the checkout is in another place. */
static struct init_request with_relative_paths(struct arena *arena, const struct project *project,
                                               const struct init_request *typed) {
    struct init_request request = *typed;
    request.command = (struct strings){0};
    EACH (word, &typed->command)
        LIST_PUSH(arena, &request.command, own_paths_relative(arena, project, *word));
    if (typed->setup)
        request.setup = own_paths_relative(arena, project, typed->setup);
    return request;
}

int init_run(struct arena *arena, const struct project *project, const struct init_request *typed,
             struct error *err) {
    const char *uses = typed->uses ? typed->uses : KERNLAP_REPOSITORY "@v" KERNLAP_VERSION;
    struct observation_of_command seen;
    if (check_request(project, typed, uses, err))
        return -1;
    struct init_request request = with_relative_paths(arena, project, typed);
    const char *python = own_paths_activate_python(arena, project, &request.command);
    int lock = project_take_cache(arena, project, err);
    if (lock < 0)
        return -1;
    int result = init_observe(arena, &seen, project, &request, err);
    close(lock);
    if (result)
        return -1;
    if (seen.failure) {
        print_line(arena, "\nNothing was written, because the command must work first: ", seen.failure);
        if (!request.setup && is_absent_program(request.command.items[0]))
            puts(
                "If that program has to be built, build it as you usually do, and run `kernlap init` again.");
        return EXIT_VERDICT;
    }
    if (!seen.rows.count) {
        explain_no_rows(arena, typed, &seen);
        return EXIT_VERDICT;
    }
    show_rows(arena, &seen);

    const struct build_proposal build = request.setup
                                            ? (struct build_proposal){NULL, request.setup, request.command}
                                            : init_propose_build(arena, &request.command);
    const char *name = text_slug(arena, path_name(project->top), 40);
    /* The suite comes last, as init cannot be run again once that is there. */
    if (write_workflow(arena, "nightly", nightly_template, uses, err) ||
        write_workflow(arena, "pull-request", pull_request_template, uses, err) ||
        write_new(arena, DEFAULT_SUITE, init_suite_text(arena, name, &build, &seen), err))
        return -1;
    say_next_steps(arena, &build, &request, uses, python);
    return EXIT_FINE;
}
