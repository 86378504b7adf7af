#include "run/result_files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "formats/formats.h"
#include "formats/readers.h"
#include "mask/copy.h"

/* An earlier NAME is set aside as .NAME.kernlap-12345678. */
#define ASIDE_MARK ".kernlap-"
#define ASIDE_ENDING ASIDE_MARK "[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

enum { MOST_RESULT_FILES = 10000, LONGEST_NAME = 100 };

struct earlier_file {
    const char *path; /* without links */
    struct stat stamp;
    const char *aside; /* NULL if it stayed in place */
};

struct match {
    const char *name, *path; /* as found, and without links */
    struct stat stamp;
    bool named; /* by the suite, and not by a wildcard or a folder */
};

struct matches {
    LIST_OF(struct match);
};

static bool has_wildcard(const char *pattern) {
    for (; *pattern; pattern++)
        if (*pattern == '\\' && pattern[1])
            pattern++;
        else if (strchr("*?[", *pattern))
            return true;
    return false;
}

static void add_if_regular(struct arena *arena, const struct result_files *files, struct matches *matches,
                           struct match match) {
    char *real = realpath(match.name, NULL);
    match.path = arena_copy(arena, real);
    free(real);
    if (!match.path || stat(match.path, &match.stamp) || !S_ISREG(match.stamp.st_mode) ||
        text_equal(path_folder(arena, match.path), files->job_folder))
        return;
    EACH (known, matches) /* such as latest.json, a link to its neighbour */
        if (text_equal(known->path, match.path))
            return;
    LIST_PUSH(arena, matches, match);
}

static const char *full_pattern(struct arena *arena, const struct result_files *files) {
    return files->work_folder && *files->pattern != '/'
               ? path_join(arena, path_as_pattern(arena, files->work_folder), files->pattern)
               : files->pattern;
}

static int find(struct arena *arena, const struct result_files *files, struct matches *matches,
                struct error *err) {
    const char *pattern = full_pattern(arena, files);
    struct strings paths = paths_matching(arena, pattern);
    EACH (path, &paths) {
        struct strings inside = paths_matching(arena, path_join(arena, path_as_pattern(arena, *path), "*"));
        add_if_regular(arena, files, matches, (struct match){.name = *path, .named = !has_wildcard(pattern)});
        EACH (name, &inside)
            if (matches->count <= MOST_RESULT_FILES && format_takes_file(files->options->format, *name))
                add_if_regular(arena, files, matches, (struct match){.name = *name});
        if (matches->count > MOST_RESULT_FILES)
            return fail_input(err, "more than %d files match %s", MOST_RESULT_FILES, files->pattern);
    }
    return 0;
}

static int note_row(void *found, const struct row_line *line, size_t line_number, struct error *err) {
    (void)line, (void)line_number, (void)err;
    *(bool *)found = true;
    return 0;
}

/* A wildcard may also match a file that the command needs, such as its settings. One row is enough: a file
 * that was cut short may be appended to as well. */
static bool holds_results(const struct result_files *files, const char *path) {
    struct arena scratch = {0};
    struct read_report report = {0};
    struct error unused;
    struct read_options options = *files->options;
    bool found = false;
    for (int cut = 0; cut <= 1 && !found; cut++) {
        options.may_be_cut = cut;
        formats_visit(&scratch, &(struct source){.path = path, .name = path}, &options, note_row, &found,
                      &report, &unused);
    }
    arena_free(&scratch);
    return found;
}

/* What a killed job had set aside comes back, unless another file has taken its place. */
static void bring_back(struct arena *arena, const char *folder_pattern, const char *name_pattern) {
    struct strings paths =
        paths_matching(arena, arena_printf(arena, "%s/.%s" ASIDE_ENDING, folder_pattern, name_pattern));
    EACH (aside, &paths) {
        const char *name = path_name(*aside) + 1;
        const char *path = path_join(arena, path_folder(arena, *aside),
                                     arena_copy_bytes(arena, name, (size_t)(strrchr(name, '.') - name)));
        if (!file_exists(path))
            rename(*aside, path);
    }
}

int result_files_clear(struct arena *arena, struct result_files *files, struct error *err) {
    struct matches matches = {0};
    const char *pattern = full_pattern(arena, files);
    bring_back(arena, path_folder(arena, pattern), path_name(pattern));
    bring_back(arena, pattern, "*");
    if (find(arena, files, &matches, err))
        return -1;
    EACH (match, &matches) {
        struct earlier_file earlier = {match->path, match->stamp, NULL};
        if (match->named || holds_results(files, match->path)) {
            earlier.aside = arena_printf(arena, "%s/.%s" ASIDE_MARK "%.8s", path_folder(arena, match->path),
                                         text_shorten(arena, path_name(match->path), LONGEST_NAME),
                                         hash_text(arena, hash_unique()));
            if (rename(match->path, earlier.aside))
                return fail_input(err, "%s is from before this unit, and cannot be set aside: %s",
                                  match->name, strerror(errno));
        }
        LIST_PUSH(arena, &files->earlier, earlier);
    }
    return 0;
}

static const struct earlier_file *earlier_at(const struct result_files *files, const char *path) {
    EACH (earlier, &files->earlier)
        if (text_equal(earlier->path, path))
            return earlier;
    return NULL;
}

static bool is_untouched(const struct stat *before, const struct stat *now) {
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           before->st_mtim.tv_sec == now->st_mtim.tv_sec && before->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

/* An artifact's file names may not hold every character. */
static const char *kept_path(struct arena *arena, const char *stem, size_t number, const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    const char *base = arena_copy_bytes(arena, name, dot ? (size_t)(dot - name) : strlen(name));
    return arena_printf(arena, "%s.%zu-%s%s%s", stem, number, text_slug(arena, base, LONGEST_NAME),
                        dot ? "." : "", dot ? text_slug(arena, dot, 8) : "");
}

/* A file that the unit changed, or merely linked to, is not its own to take away. */
static bool was_made_by_unit(const struct match *match, const struct earlier_file *earlier) {
    struct stat entry;
    if (earlier)
        return earlier->aside != NULL;
    return lstat(match->name, &entry) == 0 && S_ISREG(entry.st_mode);
}

int result_files_take(struct arena *arena, struct result_files *files, const char *stem,
                      struct written_files *written, struct error *err) {
    struct matches matches = {0};
    struct copying copying = {.masker = files->masker};
    if (find(arena, files, &matches, err))
        return -1;
    EACH (match, &matches) {
        const struct earlier_file *earlier = earlier_at(files, match->path);
        if (earlier && is_untouched(&earlier->stamp, &match->stamp))
            continue;
        const char *name = mask_text(arena, files->masker, MASK_NAME, match->name);
        const char *to = kept_path(arena, stem, written->count + 1, name);
        if (!file_exists(to) && mask_copy_file(&copying, match->path, to, MASK_DATA, err))
            return -1;
        LIST_PUSH(arena, written, (struct result_file){name, to});
        if (was_made_by_unit(match, earlier))
            LIST_PUSH(arena, &files->taken, match->path);
    }
    return 0;
}

void result_files_restore(struct arena *arena, struct result_files *files, struct strings *warnings) {
    EACH (path, &files->taken)
        unlink(*path);
    files->taken.count = 0;
    EACH (earlier, &files->earlier) {
        /* The command may have emptied the folder, as it would have without us. */
        if (!earlier->aside || !file_exists(earlier->aside))
            continue;
        if (file_exists(earlier->path) || rename(earlier->aside, earlier->path))
            LIST_PUSH(arena, warnings,
                      arena_printf(arena, "the earlier %s is now %s", earlier->path, earlier->aside));
    }
    files->earlier.count = 0;
}
