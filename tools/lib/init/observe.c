#include "init/init.h"

#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "flow/local_run.h"
#include "formats/formats.h"
#include "run/log.h"

enum { MOST_FILES_TRIED = 200, LINES_SHOWN = 8, LARGEST_LOG_SEARCHED = 1 << 20 };

/* A file's date comes from a clock that may lag the system's by a tick. */
enum { CLOCK_TICK_MILLISECONDS = 20 };

/* Tools that print a table for people, and have a flag for one that kernlap reads. */
static const struct {
    const char *sign, *advice;
} known_tools[] = {
    {"CPU   Iterations", "It looks like Google Benchmark: add --benchmark_format=json."},
    {"Legend:", "It looks like pytest-benchmark: add --benchmark-json=results.json."},
    {"Time (mean", "It looks like hyperfine: add --export-json results.json."},
    {"| Samples |", "It looks like nvbench: add --json results.json."},
};

static bool is_worth_searching(const FTSENT *folder) {
    const char *name = folder->fts_name;
    return folder->fts_level == 0 || !(text_equal(name, ".git") || text_equal(name, "__pycache__") ||
                                       text_equal(name, "node_modules") || text_equal(name, "site-packages"));
}

static struct strings files_written_since(struct arena *arena, int64_t date) {
    struct strings paths = {0};
    FTS *walk = fts_open((char *[]){".", NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && paths.count < MOST_FILES_TRIED && (entry = fts_read(walk));) {
        const struct timespec *changed = &entry->fts_statp->st_mtim;
        if (entry->fts_info == FTS_D && !is_worth_searching(entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && changed->tv_sec * 1000 + changed->tv_nsec / 1000000 >= date)
            LIST_PUSH(arena, &paths, arena_copy(arena, entry->fts_path + strlen("./")));
    }
    if (walk)
        fts_close(walk);
    return paths;
}

/* Returns the file's format, or NULL if it holds no rows. */
static const char *read_rows(struct arena *arena, struct rows *rows, const char *path, const char *title) {
    struct row_table table = {0};
    struct read_report report = {0};
    const struct read_options options = {.default_row = title};
    if (formats_read(arena, &table, path, &options, &report, &(struct error){0}) || !table.count)
        return NULL;
    EACH (item, &table)
        LIST_PUSH(arena, rows, item->row);
    return report.format;
}

/* A name with a date or a counter in it will be another next time, so each run of digits becomes a wildcard.
 */
static const char *pattern_for(struct arena *arena, const char *path, const struct strings *command) {
    EACH (word, command)
        if (strstr(*word, path_name(path)))
            return path_as_pattern(arena, path);
    struct text pattern = {.arena = arena};
    for (const char *at = path_as_pattern(arena, path); *at;) {
        size_t digits = strspn(at, "0123456789");
        text_add_bytes(&pattern, digits >= 2 ? "*" : at, 1);
        at += digits >= 2 ? digits : 1;
    }
    return pattern.bytes;
}

/* Several files of one format are all taken, by their folder and ending. */
static void search_files(struct arena *arena, struct observation_of_command *seen,
                         const struct strings *paths, const struct strings *command) {
    const char *first = NULL;
    EACH (path, paths) {
        struct rows rows = {0};
        const char *format = read_rows(arena, &rows, *path, command_title(arena, command));
        bool is_sibling = first && format && text_equal(format, seen->format) &&
                          text_equal(path_folder(arena, *path), path_folder(arena, first));
        if (!format)
            LIST_PUSH(arena, &seen->written, *path);
        if (!format || (first && !is_sibling))
            continue;
        const char *ending = strrchr(path_name(*path), '.');
        seen->results = first
                            ? arena_printf(arena, "%s/*%s", path_as_pattern(arena, path_folder(arena, first)),
                                           ending ? ending : "")
                            : pattern_for(arena, *path, command);
        seen->format = format;
        first = first ? first : *path;
        EACH (row, &rows)
            LIST_PUSH(arena, &seen->rows, *row);
    }
}

static const char *advice_for(struct arena *arena, const char *log_path) {
    struct text log = {.arena = arena};
    file_read(&log, log_path, LARGEST_LOG_SEARCHED, &(struct error){0});
    for (size_t i = 0; i < COUNT_OF(known_tools); i++)
        if (strstr(text_string(&log), known_tools[i].sign))
            return known_tools[i].advice;
    return NULL;
}

/* Takes the mapping that is proposed for a file in no known format, if that gives a measurement. */
static bool try_mapping(struct arena *arena, struct observation_of_command *seen, const char *path,
                        const char *title) {
    struct read_report report = {0};
    struct row_table table = {0};
    struct error unused;
    formats_read(arena, &(struct row_table){0}, path, NULL, &report, &unused);
    struct read_options mapping = report.proposal;
    mapping.default_row = title;
    if (!mapping.values.count || formats_read(arena, &table, path, &mapping, &report, &unused))
        return false;
    struct rows rows = {0};
    bool has_measurement = false;
    EACH (item, &table) {
        LIST_PUSH(arena, &rows, item->row);
        has_measurement |= item->row.status == STATUS_OK;
    }
    if (has_measurement) {
        seen->rows = rows;
        seen->mapping = mapping;
        seen->doubts = report.warnings;
        seen->format = mapping.format;
    }
    return has_measurement;
}

/* A file that was written for programs has more digits and a steadier layout than what is printed. */
static void guess_mapping(struct arena *arena, struct observation_of_command *seen, const char *output,
                          const struct strings *command) {
    const char *title = command_title(arena, command);
    EACH (path, &seen->written)
        if (format_takes_file(NULL, *path) && try_mapping(arena, seen, *path, title)) {
            seen->results = pattern_for(arena, *path, command);
            return;
        }
    try_mapping(arena, seen, output, title);
}

/* The masked copy of one of the attempt's files, which lie beside its log. */
static const char *file_beside(struct arena *arena, const char *log, const char *ending) {
    return arena_printf(arena, "%.*s%s", (int)(strrchr(log, '.') - log), log, ending);
}

static void study(struct arena *arena, struct observation_of_command *seen, const struct attempt *attempt,
                  const struct init_request *request, int64_t started) {
    const char *title = command_title(arena, &request->command);
    bool was_timed = attempt->rows.count && text_equal(attempt->rows.items[0].metric, WHOLE_TIME_METRIC);
    if (request->timed) {
        seen->format = WALL_TIME_FORMAT;
        LIST_PUSH(arena, &seen->rows,
                  (struct row){.name = title,
                               .metric = "time",
                               .value = {attempt->seconds, true},
                               .unit = "s",
                               .better = BETTER_LOWER});
    } else if (was_timed || !attempt->rows.count) {
        struct strings paths = files_written_since(arena, started - CLOCK_TICK_MILLISECONDS);
        search_files(arena, seen, &paths, &request->command);
        seen->advice = advice_for(arena, seen->log);
        if (!seen->rows.count && !seen->advice)
            guess_mapping(arena, seen, file_beside(arena, seen->log, ".out"), &request->command);
    } else {
        const char *lines = file_beside(arena, seen->log, RESULTS_ENDING);
        bool wrote_lines = file_exists(lines);
        seen->rows = attempt->rows;
        seen->format = read_rows(arena, &(struct rows){0},
                                 wrote_lines ? lines : file_beside(arena, seen->log, ".out"), title);
        seen->format = wrote_lines && text_equal(seen->format, "rows") ? NULL : seen->format;
    }
}

int init_observe(struct arena *arena, struct observation_of_command *seen, const struct project *project,
                 const struct init_request *request, struct error *err) {
    const char *suite = path_join(arena, project->cache, "command.yml"),
               *runs = path_join(arena, project->cache, "runs");
    const struct plan_request plan = {.suites = {&suite, 1, 1}, .trial = true};
    struct local_run run;
    struct signals signals;
    if (local_run_write_suite(arena, suite, &request->command, request->setup, err) ||
        local_run_plan(arena, &run, &plan, runs, err) || signals_watch(&signals, err) ||
        local_run_measure(arena, &run, (struct run_request){.protects_python = true}, &signals, err))
        return -1;
    local_runs_forget(arena, runs, NULL);
    const struct attempt *attempt = &run.record.outcomes.items[0].attempt;
    *seen = (struct observation_of_command){.seconds = attempt->seconds};
    if (attempt->ending != STATUS_OK)
        seen->failure = attempt->reason;
    if (!attempt->log)
        return 0;
    struct strings logs = paths_matching(
        arena, arena_printf(arena, "%s/*/%s", path_as_pattern(arena, run.results), attempt->log));
    seen->log = logs.count ? logs.items[0] : run.results;
    int log = open(seen->log, O_RDONLY | O_CLOEXEC);
    if (log >= 0) {
        seen->output = log_last_lines(arena, log, LINES_SHOWN);
        close(log);
    }
    if (!seen->failure)
        study(arena, seen, attempt, request, attempt->date);
    return 0;
}
