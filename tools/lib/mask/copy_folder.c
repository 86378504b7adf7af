#include "mask/copy.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/draft.h"

/* It leaves room for one more name, and for that of a draft. */
enum { LONGEST_FOLDER_PATH = PATH_MAX - 2 * NAME_MAX };

struct walk {
    struct arena *arena;
    struct copying *copying;
    struct strings *warnings;
};

static enum mask_style style_of(const char *path) {
    static const char *const log_endings[] = {".log", ".txt", ".out", ".err"};
    for (size_t i = 0; i < COUNT_OF(log_endings); i++)
        if (text_ends_with(path, log_endings[i]))
            return MASK_PROSE;
    return MASK_DATA;
}

/* One name that an artifact may not have would fail its whole upload. The number keeps apart names that
 * differed only in their secrets, or in such characters. */
static const char *published_name(const struct walk *walk, const char *name, size_t number) {
    enum { LONGEST_NAME = NAME_MAX - 32 };
    static const char refused[] = "\":<>|*?\\\r\n";
    const char *masked =
        text_valid_utf8(walk->arena, mask_text(walk->arena, walk->copying->masker, MASK_NAME, name));
    if (text_equal(masked, name) && !strpbrk(name, refused))
        return name;
    char *safe = arena_printf(walk->arena, "%zu-%s", number, text_shorten(walk->arena, masked, LONGEST_NAME));
    for (char *bad = safe; (bad = strpbrk(bad, refused));)
        *bad = *bad == '*' ? 'x' : '_';
    return safe;
}

static int pass_over(const struct walk *walk, const char *path, const char *why) {
    LIST_PUSH(walk->arena, walk->warnings, arena_printf(walk->arena, "not kept, as %s: %s", why, path));
    return 0;
}

/* An empty file stands in for one that cannot be read, so that a reader of the folder reports its loss. */
static int copy_file(const struct walk *walk, const char *from, const char *to, struct error *err) {
    if (file_exists(to) || mask_copy_file(walk->copying, from, to, style_of(from), err) == 0)
        return 0;
    if (err->status != EXIT_BAD_INPUT)
        return -1;
    LIST_PUSH(walk->arena, walk->warnings, arena_copy(walk->arena, err->message));
    return file_replace(to, "", 0, err);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int copy_entry(const struct walk *walk, const char *from, const char *to, struct error *err);

static int copy_contents(const struct walk *walk, const char *from, const char *to, struct error *err) {
    if (strlen(from) > LONGEST_FOLDER_PATH || strlen(to) > LONGEST_FOLDER_PATH)
        return pass_over(walk, from, "it is nested too deeply");
    DIR *folder = opendir(from);
    if (!folder)
        return pass_over(walk, from, "it cannot be read");
    struct strings names = {0};
    for (struct folder_entry entry; folder_next(folder, &entry);)
        LIST_PUSH(walk->arena, &names, arena_copy(walk->arena, entry.name));
    closedir(folder);
    LIST_SORT(&names, compare_names);
    if (folder_make(to, err))
        return -1;
    for (size_t i = 0; i < names.count; i++) {
        const char *new_name = published_name(walk, names.items[i], i + 1);
        if (copy_entry(walk, path_join(walk->arena, from, names.items[i]),
                       path_join(walk->arena, to, new_name), err))
            return -1;
    }
    return 0;
}

static int copy_entry(const struct walk *walk, const char *from, const char *to, struct error *err) {
    struct stat entry, linked;
    if (lstat(from, &entry))
        return 0;
    if (S_ISDIR(entry.st_mode))
        return copy_contents(walk, from, to, err);
    if (stat(from, &linked) == 0 && !S_ISREG(linked.st_mode))
        return pass_over(walk, from, "it is a pipe, a device or a link to a folder");
    return copy_file(walk, from, to, err);
}

int mask_copy_folder(struct arena *arena, struct copying *copying, const char *from, const char *to,
                     struct strings *warnings, struct error *err) {
    return copy_entry(&(struct walk){arena, copying, warnings}, from, to, err);
}
