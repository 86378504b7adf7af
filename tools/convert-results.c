#include "base/program.h"
#include "model/results.h"
#include "model/rows_file.h"
#include "store/store.h"

struct settings {
    struct strings files;
    const char *plan, *results, *from, *to;
    struct store_address store;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"plan", "PLAN", OPTION_TEXT, AT(plan), "the plan that compute-matrix wrote"},
    {"results", "DIR", OPTION_TEXT, AT(results), "the folder that holds the shards' results"},
    STORE_OPTIONS(settings, "read every run of this store, oldest first"),
    {"from", "FORMAT", OPTION_TEXT, AT(from), "the files' format: rows"},
    {"to", "FORMAT", OPTION_TEXT, AT(to), "the output's format: rows (default)"},
};

static const struct command_spec command = {
    "convert-results",
    "--store STORE [--to rows]\n--plan PLAN --results DIR [--to rows]\nFILE... [--from rows] [--to rows]",
    "Prints results as a rows file: a JSON line for each metric of each row, and one for each\n"
    "expected row that was not measured.",
    options,
    COUNT_OF(options),
    "Exit status: 0 fine, 2 bad input, 3 a disk or store fault.",
};

static bool print_run(void *count, const struct record *record) {
    struct arena scratch = {0};
    ++*(size_t *)count;
    fputs(rows_file_of_record(&scratch, record), stdout);
    arena_free(&scratch);
    return !ferror(stdout);
}

static int print_store(const struct store_address *store, struct error *err) {
    size_t runs = 0;
    if (store_read(store, &(struct store_query){.depth = STORE_WITH_ROWS}, print_run, &runs, err))
        return -1;
    if (!runs)
        say("note: the store has no runs under %s; a copy has them only if it was made with git clone "
            "--mirror",
            store->refs ? store->refs : STORE_DEFAULT_REFS);
    return EXIT_FINE;
}

static int check_format(const char *option, const char *format, struct error *err) {
    return !format || text_equal(format, "rows")
               ? 0
               : fail_input(err, "%s: \"%s\" is unknown; choose rows", option, format);
}

static int run(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    struct plan plan;
    struct record record;
    int sources = (settings->files.count > 0) + (settings->plan != NULL) + (settings->store.location != NULL);
    if (sources != 1 || !settings->plan != !settings->results)
        return fail_input(
            err, "name files, or --plan PLAN --results DIR, or --store STORE; see convert-results --help");
    if (check_format("--from", settings->from, err) || check_format("--to", settings->to, err))
        return -1;
    if (settings->files.count)
        return rows_files_print(arena, stdout, &settings->files, err);
    if (settings->store.location)
        return print_store(&settings->store, err);
    if (plan_load(arena, &plan, settings->plan, err) ||
        results_open(arena, &record, &plan, settings->results, err))
        return -1;
    fputs(rows_file_of_record(arena, &record), stdout);
    return EXIT_FINE;
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.files, run);
}
