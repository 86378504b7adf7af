#include "sweep/layouts.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "results/journal.h"

static struct strings *list_for(struct sweep_listing *listing, const char *path) {
    struct stat found;
    if (lstat(path, &found) == 0 && S_ISDIR(found.st_mode))
        return &listing->folders;
    /* A pipe would never end. A broken link is listed, so that its loss is reported. */
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return NULL;
    if (text_equal(path_name(path), JOURNAL_NAME))
        return &listing->journals;
    if (text_ends_with(path, ".json") || text_ends_with(path, ".json.gz"))
        return &listing->json_files;
    return text_ends_with(path, ".txt") ? &listing->text_files : NULL;
}

static int compare_naturally(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

int listing_of(struct arena *arena, struct sweep_listing *listing, const char *root, struct error *err) {
    *listing = (struct sweep_listing){0};
    LIST_PUSH(arena, &listing->folders, root);
    for (size_t i = 0; i < listing->folders.count; i++) {
        const char *parent = listing->folders.items[i];
        DIR *folder = opendir(parent);
        if (!folder)
            return fail_input(err, "%s: cannot read the folder: %s", parent, strerror(errno));
        for (const struct dirent *entry; (entry = readdir(folder));) {
            const char *path = path_join(arena, parent, entry->d_name);
            /* Hidden files include the "._name.json" that macOS adds to archives. */
            struct strings *list = entry->d_name[0] == '.' ? NULL : list_for(listing, path);
            if (list)
                LIST_PUSH(arena, list, path);
        }
        closedir(folder);
    }
    LIST_SORT(&listing->folders, compare_naturally);
    LIST_SORT(&listing->json_files, compare_naturally);
    LIST_SORT(&listing->text_files, compare_naturally);
    LIST_SORT(&listing->journals, compare_naturally);
    return 0;
}

struct strings listing_json_below(struct arena *arena, const struct sweep_listing *listing,
                                  const char *folder) {
    struct strings below = {0};
    const char *prefix = path_join(arena, folder, "");
    EACH (path, &listing->json_files)
        if (text_starts_with(*path, prefix))
            LIST_PUSH(arena, &below, *path);
    return below;
}
