/* The one layout whose folder names are its only record of the settings. */
#include <string.h>

#include "base/file.h"
#include "sweep/layouts.h"

enum { LARGEST_SUMMARY = 1 << 20, MOST_CELLS = 4096 };

#define DIGITS "0123456789"

/* The number in a name such as "nccl_28channels", or NULL. */
static const char *number_between(struct arena *arena, const char *name, const char *before,
                                  const char *after) {
    if (!text_starts_with(name, before))
        return NULL;
    name += strlen(before);
    size_t length = strspn(name, DIGITS);
    return length && text_equal(name + length, after) ? arena_copy_bytes(arena, name, length) : NULL;
}

static struct found_cell *cell_at(struct arena *arena, struct found_cells *found, const char *root,
                                  const char *threads, const char *channels) {
    const char *folder =
        path_join(arena, root, arena_printf(arena, "%sthread/nccl_%schannels", threads, channels));
    EACH (known, found)
        if (text_equal(known->folder, folder))
            return known;
    struct found_cell added = {.folder = folder};
    pairs_set(arena, &added.cell.unit.params, "threads", threads);
    pairs_set(arena, &added.cell.unit.params, "channels", channels);
    LIST_PUSH(arena, found, added);
    return &found->items[found->count - 1];
}

/* A later summary overrides an earlier one. SKIPPED only says that the folder was there, so it does not. */
static int read_summary(struct arena *arena, struct found_cells *found, const char *path, struct error *err) {
    struct text contents = {.arena = arena};
    if (file_read(&contents, path, LARGEST_SUMMARY, err))
        return -1;
    char *rest = arena_copy(arena, text_string(&contents));
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *words[3], *place;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = strtok_r(i ? NULL : line, " \t\r", &place);
        if (!words[2] || !number_between(arena, words[0], "", "") || !number_between(arena, words[1], "", ""))
            continue;
        struct explained_status *verdict =
            &cell_at(arena, found, path_folder(arena, path), words[0], words[1])->cell.verdict;
        if (found->count > MOST_CELLS)
            return fail_input(err, "%s: it lists more than %d cells", path, MOST_CELLS);
        if (text_equal(words[2], "SUCCESS"))
            *verdict = (struct explained_status){STATUS_OK, NULL};
        else if (!text_equal(words[2], "SKIPPED"))
            *verdict = (struct explained_status){
                STATUS_FAILED, arena_printf(arena, "%s says %s", path_name(path), words[2])};
    }
    return 0;
}

static const char *root_of(struct arena *arena, const char *cell_folder) {
    return path_folder(arena, path_folder(arena, cell_folder));
}

int layout_of_aorta(struct arena *arena, struct found_cells *found, const struct sweep_listing *listing,
                    struct error *err) {
    EACH (folder, &listing->folders) {
        const char *channels = number_between(arena, path_name(*folder), "nccl_", "channels");
        const char *threads = number_between(arena, path_name(path_folder(arena, *folder)), "", "thread");
        if (channels && threads)
            cell_at(arena, found, root_of(arena, *folder), threads, channels)->files =
                listing_json_below(arena, listing, *folder);
    }
    EACH (path, &listing->text_files)
        if (text_starts_with(path_name(*path), "nccl_thread_sweep_summary_") &&
            read_summary(arena, found, *path, err))
            return -1;
    EACH (item, found) /* a folder may hold several sweeps */
        item->cell.unit.variant = root_of(arena, item->folder);
    return 0;
}
