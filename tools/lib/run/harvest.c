#include "run/harvest.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/draft.h"
#include "formats/formats.h"
#include "formats/readers.h"
#include "mask/copy.h"
#include "model/attempt.h"
#include "run/environment.h"
#include "run/log.h"

#define OUTPUT_NAME "standard output"
#define OUTPUT_ENDING ".out"

struct gathering {
    struct arena *arena;
    struct harvest *harvest;
    struct row_table table;
    bool recognised; /* a file was in a known format */
    bool may_repeat; /* result lines do, and are pooled */
};

static void note_fault(struct arena *arena, struct harvest *harvest, const char *message) {
    const char *hint = "";
    if (strstr(message, " --from"))
        hint = " (in a suite, \"format\" and \"format-options\")";
    else if (strstr(message, " --"))
        hint = " (in a suite, under \"format-options\")";
    if (!harvest->fault)
        harvest->fault = arena_printf(arena, "%s%s", message, hint);
}

static bool is_timed(const struct unit_output *output) {
    return text_equal(output->format, WALL_TIME_FORMAT);
}

static bool is_auto(const struct unit_output *output) {
    return text_equal(output->format, AUTO_FORMAT);
}

static bool names_output(const char *pattern) {
    return text_equal(pattern, "stdout") || text_equal(pattern, "-") || text_equal(pattern, "/dev/stdout");
}

static bool names_files(const struct unit_output *output) {
    return output->pattern && !names_output(output->pattern);
}

static bool is_foreign(const struct unit_output *output) {
    return output->pattern || (output->format && !is_timed(output));
}

/* A unit whose output could not be kept is not `ok`, so that a resumed job measures it again. */
static void note_error(struct arena *arena, struct harvest *harvest, const struct error *err) {
    if (err->status == EXIT_INFRASTRUCTURE && !harvest->disk_fault)
        harvest->disk_fault = arena_copy(arena, err->message);
    note_fault(arena, harvest, err->message);
}

static const char *spooled(struct arena *arena, const struct harvest *harvest, const char *ending) {
    return arena_printf(arena, "%s%s", harvest->spool_stem, ending);
}

static const char *kept(struct arena *arena, const struct harvest *harvest, const char *ending) {
    return arena_printf(arena, "%s%s", harvest->kept_stem, ending);
}

void harvest_prepare(struct arena *arena, struct harvest *harvest) {
    const struct unit_output *output = &harvest->unit->output;
    struct error err;
    harvest->spooled_lines = spooled(arena, harvest, RESULTS_ENDING);
    harvest->lines_path = kept(arena, harvest, RESULTS_ENDING);
    if (!is_foreign(output))
        return;
    harvest->options = (struct read_options){.format = is_auto(output) ? NULL : output->format,
                                             .default_row = harvest->unit->key.variant};
    EACH (option, &output->options)
        if (read_options_set(arena, &harvest->options, option, &err))
            note_fault(arena, harvest, err.message);
    harvest->files = (struct result_files){.pattern = output->pattern,
                                           .work_folder = harvest->work_folder,
                                           .job_folder = path_folder(arena, harvest->lines_path),
                                           .options = &harvest->options,
                                           .masker = harvest->masker};
    if (!names_files(output))
        harvest->output_path = spooled(arena, harvest, OUTPUT_ENDING);
    else if (result_files_clear(arena, &harvest->files, &err))
        note_fault(arena, harvest, err.message);
}

static int take_row(void *context, const struct row_line *line, size_t line_number, struct error *err) {
    (void)line_number;
    struct gathering *gathering = context;
    if (gathering->table.count == MOST_RESULT_LINES)
        return fail_input(err, "a unit may write %d rows at most", MOST_RESULT_LINES);
    row_table_add(gathering->arena, &gathering->table, &line->row, &line->run);
    return 0;
}

/* A reason in a table is known as one only once the table is read. Returns whether any held a secret. */
static bool mask_reasons(struct gathering *gathering, size_t first) {
    bool changed = false;
    for (size_t i = first; i < gathering->table.count; i++) {
        struct row *row = &gathering->table.items[i].row;
        const char *masked = mask_text(gathering->arena, gathering->harvest->masker, MASK_PROSE, row->reason);
        changed |= !text_equal(masked, row->reason);
        row->reason = masked;
    }
    return changed;
}

/* Returns whether `to` is there now. */
static bool keep_file(struct arena *arena, struct harvest *harvest, const char *from, const char *to,
                      enum mask_style style) {
    struct error err;
    if (mask_copy_file(&(struct copying){.masker = harvest->masker}, from, to, style, &err) == 0)
        return true;
    note_error(arena, harvest, &err);
    return false;
}

static off_t size_of(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) ? found.st_size : 0;
}

/* Of a file that cannot be read only result lines are kept, as each is whole in itself. */
static void read_file(struct gathering *gathering, const struct result_file *file, const char *plot_name) {
    struct harvest *harvest = gathering->harvest;
    struct read_options options = harvest->options;
    struct read_report report = {.warnings = harvest->warnings};
    struct error err;
    size_t before = gathering->table.count;
    options.plot_name = options.plot_name ? options.plot_name : plot_name;
    const struct source source = {.path = file->path, .name = file->name};
    int result = formats_visit(gathering->arena, &source, &options, take_row, gathering, &report, &err);
    bool is_lines = text_equal(report.format, rows_reader.name);
    gathering->may_repeat |= is_lines;
    gathering->recognised |= report.format != NULL;
    harvest->warnings = report.warnings;
    if (result)
        note_fault(gathering->arena, harvest, err.message);
    /* What cannot be read as results may be a program's messages, and is masked as a log is. */
    if (mask_reasons(gathering, before) || (result && !is_lines))
        keep_file(gathering->arena, harvest, file->path, file->path, MASK_PROSE);
    if (result && !is_lines)
        gathering->table.count = before;
}

static void read_files(struct gathering *gathering) {
    struct harvest *harvest = gathering->harvest;
    struct arena *arena = gathering->arena;
    struct written_files written = {0};
    struct error err;
    if (result_files_take(arena, &harvest->files, harvest->kept_stem, &written, &err))
        note_error(arena, harvest, &err);
    EACH (file, &written)
        read_file(gathering, file, NULL);
    if (!written.count && !size_of(harvest->lines_path))
        harvest->absence =
            arena_printf(arena, "the command ended well but did not write %s", harvest->files.pattern);
}

static void read_output(struct gathering *gathering) {
    struct harvest *harvest = gathering->harvest;
    struct arena *arena = gathering->arena;
    struct result_file copy = {OUTPUT_NAME, kept(arena, harvest, OUTPUT_ENDING)};
    off_t size = size_of(harvest->output_path);
    if (size > LOG_HEAD_BYTES)
        note_fault(arena, harvest,
                   arena_printf(arena, OUTPUT_NAME " is larger than %d MiB; write the results to a file",
                                LOG_HEAD_BYTES >> 20));
    else if (!size)
        harvest->absence = "the command ended well but wrote nothing to $KERNLAP_RESULTS or " OUTPUT_NAME;
    else if (keep_file(arena, harvest, harvest->output_path, copy.path, MASK_DATA))
        read_file(gathering, &copy, harvest->unit->key.variant);
    if (harvest->fault && !harvest->unit->output.pattern)
        harvest->fault =
            arena_printf(arena, "%s; if the results are in a file, name it in \"results\"", harvest->fault);
}

/* The plan says where a row was measured. But a tool may drive several nodes, which then become a param. */
static struct rows rows_in_unit(struct gathering *gathering) {
    struct arena *arena = gathering->arena;
    struct map seen = {.arena = arena};
    struct rows rows = {0};
    bool several_nodes = false;
    EACH (item, &gathering->table)
        several_nodes |= !text_equal(item->row.node, gathering->table.items[0].row.node);
    EACH (item, &gathering->table) {
        struct row row = item->row;
        row.params = (struct pairs){0};
        pairs_set_all(arena, &row.params, &item->row.params);
        if (several_nodes && row.node)
            pairs_set(arena, &row.params, "node", row.node);
        row.suite = row.platform = row.node = NULL;
        if (!map_add(&seen, row_series_key(arena, &row), "") && !gathering->may_repeat) {
            note_fault(arena, gathering->harvest,
                       arena_printf(arena,
                                    "the results hold %s twice: in two files, or for two runs or platforms",
                                    label_with_params(arena, row.name, &row.params)));
            return (struct rows){0};
        }
        LIST_PUSH(arena, &rows, row);
    }
    return rows;
}

/* A command that failed has no time: one that fails at once would read as a speed-up. */
static struct rows wall_time(struct arena *arena, const struct unit_key *unit, const char *metric,
                             const struct step *step) {
    struct rows rows = {0};
    if (step->ending == STATUS_OK && unit->rows.count)
        LIST_PUSH(arena, &rows,
                  (struct row){.name = unit->rows.items[0],
                               .metric = metric,
                               .value = {round(step->seconds * 1e6) / 1e6, true},
                               .unit = "s",
                               .better = BETTER_LOWER});
    return rows;
}

/* It replaces the copy that the keeper made as the lines came. */
static void keep_lines(struct arena *arena, struct harvest *harvest) {
    const char *path = harvest->spooled_lines;
    struct stat file;
    if (lstat(path, &file))
        return;
    bool is_usable_link = is_foreign(&harvest->unit->output) && size_of(path);
    if (!S_ISREG(file.st_mode) && !is_usable_link)
        note_fault(arena, harvest, "$KERNLAP_RESULTS is not a regular file");
    else if (size_of(path) > LARGEST_DOCUMENT)
        note_fault(arena, harvest,
                   arena_printf(arena, "$KERNLAP_RESULTS is larger than the limit of %d MiB",
                                is_foreign(&harvest->unit->output) ? LARGEST_DOCUMENT >> 20
                                                                   : MOST_RESULT_BYTES >> 20));
    else
        keep_file(arena, harvest, path, harvest->lines_path, MASK_DATA);
}

struct result_lines harvest_gather(struct arena *arena, struct harvest *harvest, const struct step *step) {
    const struct unit *unit = harvest->unit;
    struct gathering gathering = {.arena = arena, .harvest = harvest};
    const char *lines_path = harvest->lines_path;
    bool earlier_may_remain = harvest->fault != NULL;
    harvest->options.may_be_cut = step->ending != STATUS_OK;
    keep_lines(arena, harvest);
    if (names_files(&unit->output)) {
        if (!earlier_may_remain)
            read_files(&gathering);
    } else if (is_foreign(&unit->output) && !unit->output.pattern && size_of(lines_path)) {
        read_file(&gathering, &(struct result_file){"$KERNLAP_RESULTS", lines_path}, unit->key.variant);
        lines_path = NULL;
    } else if (is_foreign(&unit->output)) {
        read_output(&gathering);
    }
    struct rows rows =
        is_timed(&unit->output) ? wall_time(arena, &unit->key, "time", step) : rows_in_unit(&gathering);
    bool reported = gathering.recognised || size_of(harvest->lines_path);
    if (is_auto(&unit->output) && !unit->output.pattern && !reported && !harvest->disk_fault) {
        harvest->fault = harvest->absence = NULL;
        rows = wall_time(arena, &unit->key, WHOLE_TIME_METRIC, step);
    }
    return result_lines_read_after(arena, &rows, lines_path, &unit->key);
}

static bool is_out_of_time(void *signals) {
    return signals_arrived(signals) &&
           clock_seconds() > ((const struct signals *)signals)->received_at + SHUTDOWN_SECONDS / 2;
}

bool harvest_keep_files(struct arena *arena, struct harvest *harvest, struct signals *signals) {
    struct copying copying = {harvest->masker, signals ? is_out_of_time : NULL, signals, false};
    const char *from = spooled(arena, harvest, FILES_ENDING), *to = kept(arena, harvest, FILES_ENDING);
    struct error err;
    if (mask_copy_folder(arena, &copying, from, to, &harvest->warnings, &err) && !copying.stopped)
        note_error(arena, harvest, &err);
    return !copying.stopped;
}

void harvest_restore(struct arena *arena, struct harvest *harvest) {
    result_files_restore(arena, &harvest->files, &harvest->warnings);
}

void harvest_clear_spool(struct arena *arena, const struct harvest *harvest) {
    unlink(harvest->spooled_lines);
    if (harvest->output_path)
        unlink(harvest->output_path);
    folder_remove(spooled(arena, harvest, FILES_ENDING));
}

static void save_rescued(struct arena *arena, const struct harvest *harvest, const struct rows *rows) {
    struct text lines = {.arena = arena};
    EACH (row, rows)
        row_write(&lines, row, &(struct run_info){0});
    const char *name = attempt_rescued_name(arena, path_name(harvest->lines_path));
    struct error unused; /* nobody is left to tell */
    file_replace(path_join(arena, path_folder(arena, harvest->lines_path), name), text_string(&lines),
                 lines.length, &unused);
}

void harvest_rescue(void *context) {
    struct harvest *harvest = context;
    struct arena scratch = {0};
    struct result_lines lines = harvest_gather(&scratch, harvest, &(struct step){.ending = STATUS_MISSING});
    if (is_foreign(&harvest->unit->output) && lines.rows.count)
        save_rescued(&scratch, harvest, &lines.rows);
    harvest_restore(&scratch, harvest);
    harvest_keep_files(&scratch, harvest, NULL);
    arena_free(&scratch);
}
