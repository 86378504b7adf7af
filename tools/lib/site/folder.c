#include "site/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/embed.h"
#include "base/hash.h"

#define MARKER ".kernlap-dashboard"

/* The page's own files, from tools/dashboard, are built into the program. */
struct page_file {
    const char *name; /* in the site; NULL ends the list */
    const char *text;
};

/* clang-format off */
#define EACH_FILE(DO) \
    DO(style, "page/style.css") \
    DO(dom, "page/dom.js") \
    DO(words, "page/words.js") \
    DO(data, "page/data.js") \
    DO(address, "page/address.js") \
    DO(csv, "page/csv.js") \
    DO(chart, "page/chart.js") \
    DO(overview, "page/overview.js") \
    DO(stories, "page/stories.js") \
    DO(focus, "page/focus.js") \
    DO(incidents, "page/incidents.js") \
    DO(pulls, "page/pulls.js") \
    DO(series, "page/series.js") \
    DO(compare, "page/compare.js") \
    DO(capacity, "page/capacity.js") \
    DO(sweeps, "page/sweeps.js") \
    DO(app, "page/app.js") \
    DO(uplot, "page/uplot/uPlot.iife.min.js") \
    DO(uplot_style, "page/uplot/uPlot.min.css") \
    DO(uplot_licence, "page/uplot/LICENSE") \
    DO(index, "index.html")

#define EMBED(name, path) EMBED_TEXT(page_##name, "tools/dashboard/" path);
#define LIST(name, path) {path, page_##name},

EACH_FILE(EMBED)
static const struct page_file page_files[] = {EACH_FILE(LIST) {0}};
/* clang-format on */

static int make_marker(struct arena *arena, const char *root, struct error *err) {
    static const char note[] = "build-dashboard made this site, and replaces index.html, page/ and data/.\n";
    static const char *const ours[] = {"index.html", "page", "data"};
    const char *marker = path_join(arena, root, MARKER);
    if (file_exists(marker))
        return 0;
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (file_exists(path_join(arena, root, ours[i])))
            return fail_input(err, "%s has a \"%s\" that build-dashboard did not make; choose another folder",
                              root, ours[i]);
    return file_replace(marker, note, strlen(note), err);
}

int site_folder_open(struct arena *arena, struct site_folder *site, const char *root, struct error *err) {
    *site = (struct site_folder){.root = root,
                                 .staging = path_join(arena, root, ".new-data"),
                                 .build = hash_text(arena, hash_unique())};
    if (make_marker(arena, root, err))
        return -1;
    site->turn_fd = folder_lock(root);
    folder_remove(site->staging); /* a killed build's */
    if (folder_make(path_join(arena, site->staging, "runs"), err) ||
        folder_make(path_join(arena, site->staging, "rows"), err) ||
        folder_make(path_join(arena, site->staging, "incidents"), err))
        return site_folder_close(arena, site, -1, err);
    return 0;
}

bool site_folder_has_runs(struct arena *arena, const struct site_folder *site) {
    return file_exists(path_join(arena, site->root, "data/runs/0.js"));
}

/* Not synced one by one: there are thousands, and all can be made again. */
void site_folder_write(struct site_folder *site, const char *name, const struct text *json) {
    if (site->failed)
        return;
    struct arena scratch = {0};
    const char *path = arena_printf(&scratch, "%s/%s.js", site->staging, name);
    const char *script =
        arena_printf(&scratch, "receive(\"%s\",\"%s\",%s);\n", name, site->build, text_string(json));
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int cause = fd < 0 || file_write_all(fd, script, strlen(script)) ? errno : 0;
    if (fd >= 0 && close(fd) && !cause)
        cause = errno;
    if (cause) {
        error_set(&site->fault, EXIT_INFRASTRUCTURE, "%s: cannot write: %s", path, strerror(cause));
        site->failed = true;
    }
    arena_free(&scratch);
}

static int swap_in_data(const struct site_folder *site, const char *data, struct error *err) {
    if (renameat2(AT_FDCWD, site->staging, AT_FDCWD, data, RENAME_EXCHANGE) == 0)
        return 0;
    if (errno == EINVAL || errno == ENOSYS) /* the file system cannot exchange */
        folder_remove(data);
    else if (errno != ENOENT)
        return fail_system(err, "%s: cannot write: %s", data, strerror(errno));
    return rename(site->staging, data) ? fail_system(err, "%s: cannot write: %s", data, strerror(errno)) : 0;
}

static int write_page_file(struct arena *arena, const struct site_folder *site, const struct page_file *file,
                           struct error *err) {
    return file_replace(path_join(arena, site->root, file->name), file->text, strlen(file->text), err);
}

/* index.html comes last, so that a first build that is cut short leaves no page with parts missing. */
static int publish(struct arena *arena, const struct site_folder *site, struct error *err) {
    const struct page_file *index = page_files;
    for (const struct page_file *file = page_files; file->name; file++)
        if (text_equal(file->name, "index.html"))
            index = file;
        else if (write_page_file(arena, site, file, err))
            return -1;
    return swap_in_data(site, path_join(arena, site->root, "data"), err)
               ? -1
               : write_page_file(arena, site, index, err);
}

int site_folder_close(struct arena *arena, struct site_folder *site, int result, struct error *err) {
    if (result == 0 && site->failed) {
        *err = site->fault;
        result = -1;
    }
    result = result ? result : publish(arena, site, err);
    folder_remove(site->staging);
    if (site->turn_fd >= 0)
        close(site->turn_fd);
    return result;
}
