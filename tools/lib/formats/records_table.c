/* The records of a table that may stand among other text: in CSV, in Markdown, or aligned with spaces. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "formats/console.h"
#include "formats/csv.h"
#include "formats/mapping.h"
#include "formats/table_edits.h"
#include "pattern/pattern.h"

struct table_walk {
    const struct mapping *mapping;
    const struct pattern *split;
    fields_visitor *visit;
    void *context;
    bool found;
};

/* One table of the file. */
struct open_table {
    bool is_open, is_markdown, is_aligned;
    struct fields units;
    size_t lines; /* that have had cells, so far */
    bool is_interrupted;
};

static bool is_header(void *context, const struct strings *cells) {
    const struct table_walk *walk = context;
    for (const char *const *name = walk->mapping->required; name && *name; name++)
        if (!header_has_column(walk->mapping, cells, *name))
            return false;
    bool can_split = !walk->split;
    for (size_t i = 1; i < cells->count && !can_split; i++)
        can_split = pattern_search(walk->split, cells->items[i], &(struct error){0}) > 0;
    return can_split;
}

static bool has_in_any_case(const char *line, size_t length, const char *word, size_t word_length) {
    const int first = tolower((unsigned char)*word);
    for (size_t i = 0; i + word_length <= length; i++)
        if (tolower((unsigned char)line[i]) == first && strncasecmp(line + i, word, word_length) == 0)
            return true;
    return word_length == 0;
}

/* A cheap test, which spares most lines from being taken apart in several ways. */
static bool may_be_header(const struct table_walk *walk, const char *line) {
    size_t length = strcspn(line, "\r\n");
    for (const char *const *name = walk->mapping->required; name && *name; name++)
        if (!has_in_any_case(line, length, *name, strcspn(*name, "\"")))
            return false;
    return true;
}

/* A table with no required column is known by the names that can be split. */
static bool has_spaced_header(const struct table_walk *walk, const char *start) {
    struct arena scratch = {0};
    char *line = arena_copy(&scratch, console_line(&scratch, start)), *rest = NULL;
    bool is_spaced = strstr(line, "  ") != NULL, can_split = !walk->split;
    for (char *word = strtok_r(line, " ", &rest); word && is_spaced && !can_split;
         word = strtok_r(NULL, " ", &rest))
        can_split = pattern_search(walk->split, word, &(struct error){0}) > 0;
    arena_free(&scratch);
    return is_spaced && can_split;
}

/* The comma in a name such as "(M, N)" parts no cells. A CSV file would have it between quotes. */
static const char *separators_for(const char *line) {
    const char *first = line + strcspn(line, "(,\"\r\n");
    bool is_in_brackets = *first == '(' && first[strcspn(first, ",)\r\n")] == ',';
    return is_in_brackets ? "\t;|" : CSV_SEPARATORS;
}

static int refuse_twin_columns(const struct table_walk *walk, const struct csv_table *table,
                               struct error *err) {
    for (const char *const *name = walk->mapping->required; name && *name; name++) {
        size_t count = 0;
        EACH (column, &table->header)
            count += text_equal(*column, *name);
        if (count > 1)
            return fail_input(err, "the column \"%s\" is there twice", *name);
    }
    return 0;
}

static void even_out(struct arena *arena, const struct csv_table *table, struct strings *cells) {
    size_t wanted = table->raw_header.count;
    if (cells->count > wanted) {
        const struct strings rest = {&cells->items[wanted - 1], cells->count - wanted + 1, 0};
        cells->items[wanted - 1] = strings_join(arena, &rest, (const char[]){table->separator, '\0'});
        cells->count = wanted;
    }
    while (cells->count < wanted)
        LIST_PUSH(arena, cells, "");
}

static void note_units(struct open_table *open, const struct csv_table *table, const struct strings *cells) {
    struct arena *arena = table->reading->arena;
    for (size_t i = 0; i < cells->count; i++)
        fields_set(&open->units, arena_printf(arena, UNIT_OF "%s", table->header.items[i]),
                   arena_copy(arena, cells->items[i]));
}

/* A script that prints the best of each table in bold would otherwise rename a series whenever that changes.
 */
static void remove_emphasis(struct arena *arena, struct strings *cells) {
    EACH (cell, cells) {
        size_t length = strlen(*cell), mark = strlen("**");
        if (length > 2 * mark && strstr(*cell + mark, "**") == *cell + length - mark &&
            text_starts_with(*cell, "**"))
            *cell = arena_copy_bytes(arena, *cell + mark, length - 2 * mark);
    }
}

/* Returns 1 for a line of units or of totals, 0 for any other, or -1. */
static int pass_over_added_line(const struct mapping *mapping, const struct open_table *open,
                                const struct csv_table *table, const struct strings *cells,
                                struct error *err) {
    if (open->lines == 1)
        return mapping->has_unit_line ? 0 : table_line_gives_units(mapping, table, cells, err);
    const char *label = table_summary_label(mapping, table, cells);
    if (label && mapping->is_users)
        reading_warn(table->reading, "line %zu, \"%s\", is taken to sum up the others, and is no row",
                     table->record_line, label);
    return label != NULL;
}

static int read_line(struct table_walk *walk, struct open_table *open, struct csv_table *table,
                     struct arena *scratch, struct error *err) {
    struct strings cells;
    if (csv_take_cells(table, scratch, &cells, err))
        return -1;
    bool is_finished = strchr("\r\n", table->at[-1]) != NULL;
    bool is_message = cells.count == 1 && table->raw_header.count > 1 && is_finished;
    if (is_message || !csv_filled_cells(&cells))
        return 0;
    if (open->is_markdown)
        remove_emphasis(scratch, &cells);
    open->lines++;
    int added = pass_over_added_line(walk->mapping, open, table, &cells, err);
    if (added) {
        table->records++; /* a spreadsheet numbers this line too */
        return added < 0 ? -1 : 0;
    }
    if (open->is_aligned || (walk->mapping->has_ragged_lines && is_finished))
        even_out(scratch, table, &cells);
    if (csv_keep_named(table, &cells, err))
        return -1;
    if (walk->mapping->has_unit_line && !open->units.count) {
        note_units(open, table, &cells);
        return 0;
    }
    struct fields record = {.arena = scratch,
                            .outer = &open->units,
                            .line = table->record_line,
                            .is_from_spreadsheet = table->separator == ';'};
    for (size_t i = 0; i < cells.count; i++)
        if (!*fields_text(&record, table->header.items[i])) /* of two columns with one name, one is filled */
            fields_set(&record, table->header.items[i], cells.items[i]);
    return walk->visit(walk->context, &record, err);
}

/* A line with a rule below it is the header of another table. */
static bool may_resume(const struct csv_table *table) {
    struct arena scratch = {0};
    struct csv_table ahead = *table;
    struct strings cells;
    bool fits = csv_take_cells(&ahead, &scratch, &cells, &(struct error){0}) == 0 &&
                cells.count == table->raw_header.count && !console_is_rule(ahead.at);
    arena_free(&scratch);
    return fits;
}

/* A program's messages may fall between the lines of a Markdown table, which ends only at a blank line. */
static void follow_markdown(struct open_table *open, const struct csv_table *table) {
    const char first = table->at[strspn(table->at, " \t")];
    if (strchr("\r\n", first))
        open->is_open = false;
    else if (first == '|' && open->is_interrupted)
        open->is_open = may_resume(table);
    open->is_interrupted = first != '|';
}

static int walk_lines(struct table_walk *walk, struct csv_table *table, bool is_aligned, struct error *err);

/* Returns 1 if a table that is aligned with spaces starts here, and is now read; else 0 or -1. */
static int try_aligned(struct table_walk *walk, struct csv_table *table, struct error *err) {
    struct arena scratch = {0};
    const char *end = table->at;
    struct csv_table tabbed = {.reading = table->reading, .line = table->line};
    tabbed.text = tabbed.at = console_table_with_tabs(&scratch, &end);
    struct csv_table ahead = tabbed;
    int result = csv_try_header(&ahead, "\t", is_header, walk);
    if (result && walk_lines(walk, &tabbed, true, err))
        result = -1;
    if (result) {
        table->at = end;
        table->line = tabbed.line;
        table->record_line = tabbed.record_line;
    }
    arena_free(&scratch);
    return result;
}

static int walk_lines(struct table_walk *walk, struct csv_table *table, bool is_aligned, struct error *err) {
    /* Each try goes over all the lines that follow, so a text that is full of near misses would take ages. */
    enum { MOST_ALIGNED_MISSES = 20 };
    struct open_table open = {0};
    size_t misses = is_aligned ? MOST_ALIGNED_MISSES : 0;
    while (*table->at && !(walk->found && !walk->visit)) {
        bool starts_with_bar = table->at[strspn(table->at, " \t")] == '|';
        bool is_candidate = may_be_header(walk, table->at);
        if (is_candidate &&
            csv_try_header(table, is_aligned ? "\t" : separators_for(table->at), is_header, walk)) {
            open = (struct open_table){true, starts_with_bar, is_aligned, {.arena = table->reading->arena}, 0,
                                       false};
            walk->found = true;
            table_respell_header(walk->mapping, table);
            if (walk->visit && refuse_twin_columns(walk, table, err))
                return -1;
            continue;
        }
        bool is_rule = console_is_rule(table->at);
        if (open.is_open && open.is_markdown && !is_rule)
            follow_markdown(&open, table);
        int read = 0;
        if (open.is_open && !open.is_interrupted && !is_rule) {
            struct arena scratch = {0};
            read = read_line(walk, &open, table, &scratch, err) ? -1 : 1;
            arena_free(&scratch);
        } else if (is_candidate && misses < MOST_ALIGNED_MISSES && has_spaced_header(walk, table->at)) {
            read = try_aligned(walk, table, err);
            misses += read == 0;
            open.is_open &= read == 0;
        }
        if (read < 0)
            return -1;
        if (read == 0) {
            table->at = console_next_line(table->at);
            table->line++;
        }
    }
    return 0;
}

int records_of_table(struct reading *reading, const struct mapping *mapping, const char *text,
                     fields_visitor *visit, void *context, struct error *err) {
    struct table_walk walk = {.mapping = mapping, .visit = visit, .context = context};
    struct csv_table table = {.reading = reading, .text = text, .at = text, .line = 1};
    if (mapping->split && pattern_compile(reading->arena, &walk.split, mapping->split, err))
        return -1;
    if (walk_lines(&walk, &table, false, err))
        return fail_within(err, "%s:%zu", reading->name, table.record_line);
    return walk.found;
}
