#include "checkout/tree.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/draft.h"
#include "checkout/run_git.h"

enum { LARGEST_GIT_FILE = 64 << 20 };

/* The settings of the source that say how to get and unpack its files. */
#define BORROWED_SETTINGS                                                                                    \
    "^(remote\\.origin\\.(url|promisor|partialclonefilter)|(lfs|filter|url|http|credential)\\..*)$"

struct workshop {
    struct arena *arena;
    const struct tree *tree;
    const char *git_folder, *source_git_folder;
    struct strings variables;
    struct error *err;
};

static int git_in(const struct workshop *shop, struct git_answer *answer, struct strings words,
                  struct strings variables) {
    struct git_call call = {.folder = shop->tree->folder, .arguments = words};
    struct git_answer unused;
    EACH (variable, &shop->variables)
        LIST_PUSH(shop->arena, &call.variables, *variable);
    EACH (variable, &variables)
        LIST_PUSH(shop->arena, &call.variables, *variable);
    return run_git(shop->arena, &call, answer ? answer : &unused, shop->err);
}

static int git(const struct workshop *shop, struct strings words) {
    return git_in(shop, NULL, words, (struct strings){0});
}

/* They go by way of the environment, because one may hold a token, which must not stay on disk. */
static struct strings borrow_settings(struct arena *arena, const char *source) {
    struct strings settings =
        git_fields(arena, source, GIT_WORDS("config", "--local", "-z", "--get-regexp", BORROWED_SETTINGS));
    LIST_PUSH(arena, &settings, "core.hooksPath\n/dev/null");
    LIST_PUSH(arena, &settings, "core.fsmonitor\nfalse");
    LIST_PUSH(arena, &settings, "gc.auto\n0");
    return git_settings_as_variables(arena, &settings);
}

static int write_git_file(const struct workshop *shop, const char *name, const char *text) {
    return file_replace(path_join(shop->arena, shop->git_folder, name), text, strlen(text), shop->err);
}

static int copy_git_file(const struct workshop *shop, const char *name) {
    struct text text = {.arena = shop->arena};
    const char *path = path_join(shop->arena, shop->source_git_folder, name);
    unlink(path_join(shop->arena, shop->git_folder, name));
    if (!file_exists(path))
        return 0;
    return file_read(&text, path, LARGEST_GIT_FILE, shop->err)
               ? -1
               : write_git_file(shop, name, text_string(&text));
}

/* Tags come along because builds take their version from `git describe`. */
static int borrow_objects(const struct workshop *shop) {
    struct arena *arena = shop->arena;
    const char *source = shop->tree->source;
    const char *hash = git_line(arena, source, GIT_WORDS("rev-parse", "--show-object-format"));
    struct strings init = GIT_WORDS("init", "--quiet", "--template=", "--object-format=sha256");
    init.count -= !text_equal(hash, "sha256");
    if (folder_make(shop->tree->folder, shop->err) ||
        (!file_exists(path_join(arena, shop->git_folder, "config")) &&
         git_in(shop, NULL, init, GIT_WORDS("GIT_DEFAULT_REF_FORMAT=files"))))
        return -1;
    /* Whoever uses a tree holds a lock on it, so these can only be left from a kill. */
    struct strings locks =
        paths_matching(arena, path_join(arena, path_as_pattern(arena, shop->git_folder), "*.lock"));
    EACH (lock, &locks)
        unlink(*lock);
    struct strings tags =
        git_lines(arena, source, GIT_WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
    LIST_PUSH(arena, &tags, "");
    if (write_git_file(shop, "objects/info/alternates",
                       arena_printf(arena, "%s/objects\n", shop->source_git_folder)) ||
        write_git_file(shop, "packed-refs", strings_join(arena, &tags, "\n")))
        return -1;
    return copy_git_file(shop, "shallow") || copy_git_file(shop, "info/exclude") ? -1 : 0;
}

static int open_workshop(struct arena *arena, struct workshop *shop, const struct tree *tree,
                         struct error *err) {
    const char *common = git_line(arena, tree->source, GIT_WORDS("rev-parse", "--git-common-dir"));
    if (!common)
        return fail_input(err, "%s: git cannot read this checkout", tree->source);
    *shop = (struct workshop){.arena = arena,
                              .tree = tree,
                              .git_folder = path_join(arena, tree->folder, ".git"),
                              .source_git_folder =
                                  *common == '/' ? common : path_join(arena, tree->source, common),
                              .variables = borrow_settings(arena, tree->source),
                              .err = err};
    return borrow_objects(shop);
}

/* A copy of an old object file would look newer than its source, and `make` would then not rebuild it. */
static bool is_compiled(const char *path) {
    char start[8] = "";
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool whole = fd >= 0 && read(fd, start, sizeof start) == sizeof start;
    if (fd >= 0)
        close(fd);
    return whole && (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "!<arch>\n", 8) == 0);
}

/* The source's files that are tracked, and those that are neither ignored, compiled nor other repositories.
 */
static struct text working_files(const struct workshop *shop) {
    struct arena *arena = shop->arena;
    const char *source = shop->tree->source;
    struct strings changed =
        git_fields(arena, source, GIT_WORDS("diff-index", "-z", "--name-only", "HEAD", "--"));
    struct strings others =
        git_fields(arena, source, GIT_WORDS("ls-files", "-z", "--others", "--exclude-standard"));
    struct text list = {.arena = arena};
    EACH (path, &others)
        if (!text_ends_with(*path, "/") && !is_compiled(path_join(arena, source, *path)))
            LIST_PUSH(arena, &changed, *path);
    EACH (path, &changed)
        text_add_bytes(&list, *path, strlen(*path) + 1);
    return list;
}

/* Records the source's working files as a git tree, among our own objects and with an index of our own. */
static int snapshot(const struct workshop *shop, const char **snapshot_id, const char *head) {
    struct arena *arena = shop->arena;
    struct text files = working_files(shop);
    const char *list = path_join(arena, shop->git_folder, "snapshot-files");
    const char *from_list = arena_printf(arena, "--pathspec-from-file=%s", list);
    const struct strings on_source =
        GIT_WORDS(arena_printf(arena, "GIT_INDEX_FILE=%s/snapshot-index", shop->git_folder),
                  arena_printf(arena, "GIT_DIR=%s", shop->git_folder), "GIT_LITERAL_PATHSPECS=1",
                  "GIT_OPTIONAL_LOCKS=0");
    struct git_answer answer;
    if (git_in(shop, NULL, GIT_WORDS("read-tree", head), on_source) ||
        file_replace(list, text_string(&files), files.length, shop->err))
        return -1;
    const struct strings add = GIT_WORDS("-C", shop->tree->source, "--work-tree=.", "add", "--all", "--force",
                                         "--pathspec-file-nul", from_list);
    if ((files.length && git_in(shop, NULL, add, on_source)) ||
        git_in(shop, &answer, GIT_WORDS("write-tree"), on_source))
        return -1;
    *snapshot_id = arena_copy_bytes(arena, answer.output.bytes, strcspn(answer.output.bytes, "\n"));
    return 0;
}

/* The source's own copy of a submodule spares a download, and has its uncommitted changes. */
static int switch_submodule(const struct workshop *shop, const char *path, const char *commit, bool working) {
    struct arena *arena = shop->arena;
    const struct tree inner = {path_join(arena, shop->tree->folder, path),
                               path_join(arena, shop->tree->source, path)};
    const char *peeled = arena_printf(arena, "%s^{commit}", commit);
    const char *own_git = path_join(arena, inner.folder, ".git");
    bool is_at_hand = file_exists(path_join(arena, inner.source, ".git")) &&
                      git_line(arena, inner.source, GIT_WORDS("rev-parse", "--verify", "--quiet", peeled));
    /* git's own clone of a submodule and ours have different layouts, so one cannot take over from the other.
     */
    bool was_at_hand = file_exists(arena_printf(arena, "%s/", own_git));
    if (file_exists(own_git) && was_at_hand != is_at_hand)
        folder_remove(inner.folder);
    if (is_at_hand)
        return tree_switch(arena, &inner, working ? NULL : commit, shop->err);
    return git(shop,
               GIT_WORDS("submodule", "--quiet", "update", "--init", "--recursive", "--force", "--", path));
}

static int switch_submodules(const struct workshop *shop, bool working) {
    static const char gitlink[] = "160000 ";
    struct arena *arena = shop->arena;
    if (!file_exists(path_join(arena, shop->tree->folder, ".gitmodules")))
        return 0;
    struct strings entries = git_fields(arena, shop->tree->folder, GIT_WORDS("ls-files", "-z", "--stage"));
    EACH (entry, &entries) {
        if (!text_starts_with(*entry, gitlink))
            continue;
        const char *id = *entry + strlen(gitlink), *path = strchr(id, '\t') + 1;
        if (switch_submodule(shop, path, arena_copy_bytes(arena, id, strcspn(id, " ")), working))
            return fail_within(shop->err, "the submodule %s", path);
    }
    return 0;
}

static int put_files(const struct workshop *shop, const char *files, const char *head) {
    return git(shop, GIT_WORDS("read-tree", "--reset", "-u", files)) ||
                   write_git_file(shop, "HEAD", arena_printf(shop->arena, "%s\n", head))
               ? -1
               : 0;
}

int tree_switch(struct arena *arena, const struct tree *tree, const char *commit, struct error *err) {
    struct workshop shop;
    const char *files = commit;
    const char *head =
        commit ? commit : git_line(arena, tree->source, GIT_WORDS("rev-parse", "--verify", "HEAD"));
    if (!head)
        return fail_input(err, "%s has no commit yet", tree->source);
    if (open_workshop(arena, &shop, tree, err) || (!commit && snapshot(&shop, &files, head)))
        return -1;
    /* A file whose date has changed but whose contents have not would be written anew, and so rebuilt. */
    git(&shop, GIT_WORDS("update-index", "-q", "--refresh", "--ignore-submodules"));
    return put_files(&shop, files, head) ? -1 : switch_submodules(&shop, !commit);
}

int tree_clean(struct arena *arena, const struct tree *tree, struct error *err) {
    struct workshop shop;
    if (open_workshop(arena, &shop, tree, err))
        return -1;
    return git(&shop, GIT_WORDS("clean", "--quiet", "--force", "--force", "-d", "-x"));
}

int tree_carry(struct arena *arena, const struct tree *tree, const char *commit, const struct strings *paths,
               struct error *err) {
    struct workshop shop;
    const char *files = commit;
    if (!paths->count)
        return 0;
    if (open_workshop(arena, &shop, tree, err))
        return -1;
    if (!commit && snapshot(&shop, &files, git_line(arena, tree->source, GIT_WORDS("rev-parse", "HEAD"))))
        return -1;
    EACH (path, paths)
        if (git(&shop, GIT_WORDS("restore", "--staged", "--worktree", "--source", files, "--", *path)))
            return fail_within(err, "cannot carry %s", *path);
    return 0;
}
