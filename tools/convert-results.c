#include <string.h>

#include "base/program.h"
#include "formats/formats.h"
#include "formats/writers.h"
#include "results/results.h"
#include "store/store.h"

struct settings {
    struct strings files, extra_info;
    const char *plan, *results, *baseline, *title;
    int writer;
    struct read_options read;
    struct store_address store;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    RESULTS_OPTIONS(settings),
    STORE_OPTIONS(AT(store), "read every run of this store, oldest first; for helionbench, the newest"),
    READ_OPTIONS(settings),
    {"to", "FORMAT", OPTION_CHOICE, AT(writer), "default: rows", .find_choices = writer_names},
    {"baseline", "FILE", OPTION_TEXT, AT(baseline),
     "helionbench: the results that speed-ups are measured against", .takes = TAKES_FILE},
    {"title", "TEXT", OPTION_TEXT, AT(title), "helionbench, pytorch-v3: the benchmark's name"},
    {"extra-info", "KEY=VALUE", OPTION_REPEATED, AT(extra_info),
     "helionbench, pytorch-v3: an entry of its extra_info"},
};

static const struct command_spec command = {
    "convert-results",
    "FILE... [--from FORMAT] [--to FORMAT] [options]\n--plan PLAN --results DIR [--to FORMAT] [options]\n"
    "--store STORE [--to FORMAT] [options]",
    "Prints results in another format. By default that is a rows file: a JSON line for each metric\n"
    "of each row, and one for each expected row that was not measured. The FILE - is standard input.",
    options,
    COUNT_OF(options),
    "Exit status: 0 fine, 2 bad input, 3 a disk or store fault.",
    .takes_files = true,
};

struct conversion {
    const struct settings *settings;
    const struct writer *writer;
    struct writing writing;
    struct row_table rows, baseline;
    struct filter_state filtered;
    struct error *err;
    bool failed;
};

/* A store may hold more than memory does, so its rows file is printed a run at a time. */
static bool streams(const struct conversion *conversion) {
    return conversion->writer == &rows_writer && conversion->settings->store.location;
}

static bool wants_newest_run(const struct conversion *conversion) {
    const struct settings *settings = conversion->settings;
    return conversion->writer->holds_one_run && settings->store.location && !settings->read.filter.run;
}

static bool take_run(void *context, const struct record *record, struct arena *memory) {
    struct conversion *conversion = context;
    if (wants_newest_run(conversion) && (record->run.trial || record->run.partial))
        return true;
    struct text lines = {.arena = memory};
    struct rows rows = record_rows(memory, record);
    for (size_t i = 0; i < rows.count && !conversion->failed; i++) {
        int taken = row_filter_apply(&conversion->settings->read.filter, &conversion->filtered,
                                     &rows.items[i], &record->run, conversion->err);
        conversion->failed = taken < 0;
        if (taken > 0 && streams(conversion))
            row_write(&lines, &rows.items[i], &record->run);
        else if (taken > 0)
            row_table_add(conversion->writing.arena, &conversion->rows, &rows.items[i], &record->run);
    }
    fputs(text_string(&lines), stdout);
    return !conversion->failed && !ferror(stdout) &&
           !(wants_newest_run(conversion) && conversion->rows.count);
}

static int read_store(struct conversion *conversion, struct error *err) {
    const struct store_address *store = &conversion->settings->store;
    bool newest = wants_newest_run(conversion);
    struct store_query query = {.depth = STORE_WITH_ROWS, .recent_months = newest ? SIZE_MAX : 0};
    if (store_read(store, &query, take_run, conversion, err))
        return -1;
    if (newest && conversion->rows.count)
        say("note: this is run %s; --run chooses another", conversion->rows.items[0].run->id);
    else if (newest && !conversion->filtered.offered)
        return fail_input(err, "the store has no whole run that is not a trial; name one with --run");
    else if (!conversion->filtered.offered)
        say("note: the store has no runs under %s; a copy has them only if it was made with git clone "
            "--mirror",
            store->refs ? store->refs : STORE_DEFAULT_REFS);
    return 0;
}

static int read_runs(struct arena *arena, struct conversion *conversion, struct error *err) {
    const struct settings *settings = conversion->settings;
    struct record record = {0};
    if (settings->store.location
            ? read_store(conversion, err)
            : results_open_planned(arena, &record, settings->plan, settings->results, err))
        return -1;
    if (!settings->store.location)
        take_run(conversion, &record, arena);
    return conversion->failed ? -1 : row_filter_finish(&conversion->filtered, err);
}

static int read_files(struct arena *arena, struct conversion *conversion, struct error *err) {
    const struct settings *settings = conversion->settings;
    struct read_report report = {0};
    EACH (path, &settings->files)
        if (formats_read(arena, &conversion->rows, *path, &settings->read, &report, err))
            return -1;
    struct read_options for_baseline = settings->read;
    for_baseline.format = NULL;
    for_baseline.filter = (struct row_filter){0};
    if (settings->baseline &&
        formats_read(arena, &conversion->baseline, settings->baseline, &for_baseline, &report, err))
        return -1;
    say_warnings(&report.warnings);
    return 0;
}

static int prepare(struct arena *arena, struct conversion *conversion, struct error *err) {
    const struct settings *settings = conversion->settings;
    int sources = (settings->files.count > 0) + (settings->plan != NULL) + (settings->store.location != NULL);
    if (sources != 1 || !settings->plan != !settings->results)
        return fail_input(
            err, "name files, or --plan PLAN --results DIR, or --store STORE; see convert-results --help");
    if (!settings->files.count && !settings->baseline && read_options_given(&settings->read))
        return fail_input(err, "--from and the other options for reading a file need a FILE");
    if (settings->baseline && !conversion->writer->takes_baseline)
        return fail_input(err, "--to %s has no use for --baseline", conversion->writer->name);
    if ((settings->title || settings->extra_info.count) && !conversion->writer->takes_title)
        return fail_input(err, "--to %s has no use for --title or --extra-info", conversion->writer->name);
    EACH (entry, &settings->extra_info) {
        const char *equals = strchr(*entry, '=');
        if (!equals || equals == *entry || !text_is_utf8(*entry))
            return fail_input(err, "--extra-info: \"%s\" is not KEY=VALUE", *entry);
        pairs_set(arena, &conversion->writing.extra_info,
                  arena_copy_bytes(arena, *entry, (size_t)(equals - *entry)), equals + 1);
    }
    return 0;
}

static int run(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    struct conversion conversion = {
        .settings = settings,
        .writer = writers[settings->writer],
        .writing = {arena, &conversion.rows, &conversion.baseline, settings->title, .out = stdout},
        .filtered.arena = arena,
        .err = err};
    if (prepare(arena, &conversion, err) || read_files(arena, &conversion, err) ||
        (!settings->files.count && read_runs(arena, &conversion, err)) ||
        conversion.writer->write(&conversion.writing, err))
        return -1;
    say_warnings(&conversion.writing.warnings);
    return EXIT_FINE;
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.files, run);
}
