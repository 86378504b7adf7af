#include "checkout/tree.h"

#include <string.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/pairs.h"
#include "checkout/run_git.h"
#include "checkout/working_files.h"

enum { LARGEST_GIT_FILE = 64 << 20 };

/* The settings of the source that say how to get and unpack its files. */
#define BORROWED_SETTINGS                                                                                    \
    "^(remote\\.origin\\.(url|promisor|partialclonefilter)|(lfs|filter|url|http|credential)\\..*)$"

/* These decide what a file holds once it is checked out. They are no secret, and a build's own git needs
 * them too. */
#define CONVERSIONS "^(filter\\.lfs\\..*|core\\.(autocrlf|eol))$"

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
    git_offer_token(arena, &settings);
    return git_settings_as_variables(arena, &settings);
}

static int write_git_file(const struct workshop *shop, const char *name, const char *text) {
    return file_replace(path_join(shop->arena, shop->git_folder, name), text, strlen(text), shop->err);
}

static bool git_file_holds(const struct workshop *shop, const char *name, const char *expected) {
    struct text text = {.arena = shop->arena};
    const char *path = path_join(shop->arena, shop->git_folder, name);
    return file_read(&text, path, LARGEST_GIT_FILE, &(struct error){0}) == 0 &&
           text_equal(text_string(&text), expected);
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

/* A repository is made anew if its making broke off, or if its files were converted in another way, as before
 * LFS was installed. */
static int make_repository(const struct workshop *shop) {
    struct arena *arena = shop->arena;
    const char *source = shop->tree->source;
    struct strings settings =
        git_fields(arena, source, GIT_WORDS("config", "-z", "--get-regexp", CONVERSIONS));
    const char *hash = git_line(arena, source, GIT_WORDS("rev-parse", "--show-object-format"));
    const char *recipe =
        arena_printf(arena, "%s\n%s\n", hash ? hash : "", strings_join(arena, &settings, "\n"));
    if (git_file_holds(shop, "recipe", recipe))
        return 0;
    folder_remove(shop->tree->folder);
    struct strings init = GIT_WORDS("init", "--quiet", "--template=", "--object-format=sha256");
    init.count -= !text_equal(hash, "sha256");
    if (folder_make(shop->tree->folder, shop->err) ||
        git_in(shop, NULL, init, GIT_WORDS("GIT_DEFAULT_REF_FORMAT=files")))
        return -1;
    struct strings own =
        git_fields(arena, source, GIT_WORDS("config", "--local", "-z", "--get-regexp", CONVERSIONS));
    EACH (setting, &own) {
        const char *end = strchrnul(*setting, '\n');
        const char *key = arena_copy_bytes(arena, *setting, (size_t)(end - *setting));
        if (git(shop, GIT_WORDS("config", "--local", "--", key, *end ? end + 1 : "true")))
            return -1;
    }
    return write_git_file(shop, "recipe", recipe);
}

/* Tags come along because builds take their version from `git describe`. */
static int borrow_objects(const struct workshop *shop) {
    struct arena *arena = shop->arena;
    const char *source = shop->tree->source;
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
    return make_repository(shop) ? -1 : borrow_objects(shop);
}

/* Each submodule's path and commit, from what `ls-files --stage` or `ls-tree` lists. */
static struct pairs submodules_listed(struct arena *arena, const char *folder, struct strings question) {
    static const char gitlink[] = "160000 ", kind[] = "commit ";
    struct strings entries = git_fields(arena, folder, question);
    struct pairs submodules = {0};
    EACH (entry, &entries) {
        if (!text_starts_with(*entry, gitlink))
            continue;
        const char *id = *entry + strlen(gitlink);
        id += text_starts_with(id, kind) ? strlen(kind) : 0;
        pairs_set(arena, &submodules, strchr(id, '\t') + 1, arena_copy_bytes(arena, id, strcspn(id, " \t")));
    }
    return submodules;
}

static struct pairs submodules_in_index(struct arena *arena, const char *folder) {
    return submodules_listed(arena, folder, GIT_WORDS("ls-files", "-z", "--stage"));
}

static struct pairs submodules_in(const struct workshop *shop, const char *files) {
    return submodules_listed(shop->arena, shop->tree->folder, GIT_WORDS("ls-tree", "-z", "-r", files));
}

/* Records the source's working files as a git tree, among our own objects and with an index of our own. */
static int snapshot(const struct workshop *shop, const char **snapshot_id, const char *head,
                    const struct strings *untracked) {
    struct arena *arena = shop->arena;
    const char *source = shop->tree->source;
    const char *list = path_join(arena, shop->git_folder, "snapshot-files");
    const char *from_list = arena_printf(arena, "--pathspec-from-file=%s", list);
    const struct strings on_source =
        GIT_WORDS(arena_printf(arena, "GIT_INDEX_FILE=%s/snapshot-index", shop->git_folder),
                  arena_printf(arena, "GIT_DIR=%s", shop->git_folder), "GIT_LITERAL_PATHSPECS=1",
                  "GIT_OPTIONAL_LOCKS=0");
    struct git_answer answer;
    if (git_in(shop, NULL, GIT_WORDS("read-tree", head), on_source))
        return -1;
    const struct pairs committed = submodules_in(shop, head), staged = submodules_in_index(arena, source);
    struct strings changed =
        git_fields(arena, source, GIT_WORDS("diff-index", "-z", "--name-only", "HEAD", "--"));
    struct text files = {.arena = arena};
    EACH (path, &changed) {
        /* git adds no file below a submodule, so one that has given way to plain files must go first. */
        if (!pairs_get(&committed, *path) || pairs_get(&staged, *path))
            text_add_bytes(&files, *path, strlen(*path) + 1);
        else if (git_in(shop, NULL, GIT_WORDS("update-index", "--force-remove", "--", *path), on_source))
            return -1;
    }
    EACH (path, untracked)
        text_add_bytes(&files, *path, strlen(*path) + 1);
    if (file_replace(list, text_string(&files), files.length, shop->err))
        return -1;
    const struct strings add =
        GIT_WORDS("-C", source, "--work-tree=.", "add", "--all", "--force", "--pathspec-file-nul", from_list);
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
    if (!file_exists(path_join(shop->arena, shop->tree->folder, ".gitmodules")))
        return 0;
    const struct pairs submodules = submodules_in_index(shop->arena, shop->tree->folder);
    EACH (submodule, &submodules)
        if (switch_submodule(shop, submodule->key, submodule->value, working))
            return fail_within(shop->err, "the submodule %s", submodule->key);
    return 0;
}

/* git would leave their files behind, for a commit that has no such submodule to build with. */
static void remove_former_submodules(const struct workshop *shop, const char *files) {
    const struct pairs present = submodules_in_index(shop->arena, shop->tree->folder);
    const struct pairs wanted = submodules_in(shop, files);
    EACH (submodule, &present)
        if (!pairs_get(&wanted, submodule->key))
            folder_remove(path_join(shop->arena, shop->tree->folder, submodule->key));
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
    const struct strings untracked = commit ? (struct strings){0} : untracked_sources(arena, tree->source);
    if (open_workshop(arena, &shop, tree, err) || (!commit && snapshot(&shop, &files, head, &untracked)))
        return -1;
    remove_former_submodules(&shop, files);
    /* A file whose date has changed but whose contents have not would be written anew, and so rebuilt. */
    git(&shop, GIT_WORDS("update-index", "-q", "--refresh", "--ignore-submodules"));
    const struct dated_files before = dates_read(arena, tree->folder, &untracked);
    if (put_files(&shop, files, head))
        return -1;
    dates_keep_order(arena, tree->folder, tree->source, &before);
    return switch_submodules(&shop, !commit);
}

static int clean_folder(const struct workshop *shop, const char *folder) {
    if (git(shop, GIT_WORDS("-C", folder, "clean", "--quiet", "--force", "--force", "-d", "-x")))
        return -1;
    const struct pairs submodules = submodules_in_index(shop->arena, folder);
    EACH (submodule, &submodules) {
        const char *inner = path_join(shop->arena, folder, submodule->key);
        if (file_exists(path_join(shop->arena, inner, ".git")) && clean_folder(shop, inner))
            return -1;
    }
    return 0;
}

int tree_clean(struct arena *arena, const struct tree *tree, struct error *err) {
    struct workshop shop;
    return open_workshop(arena, &shop, tree, err) ? -1 : clean_folder(&shop, tree->folder);
}

int tree_carry(struct arena *arena, const struct tree *tree, const char *commit, const struct strings *paths,
               struct error *err) {
    struct workshop shop;
    const char *files = commit;
    if (!paths->count)
        return 0;
    if (open_workshop(arena, &shop, tree, err))
        return -1;
    if (!commit) {
        const struct strings untracked = untracked_sources(arena, tree->source);
        if (snapshot(&shop, &files, git_line(arena, tree->source, GIT_WORDS("rev-parse", "HEAD")),
                     &untracked))
            return -1;
    }
    EACH (path, paths)
        if (git(&shop, GIT_WORDS("restore", "--staged", "--worktree", "--source", files, "--", *path)))
            return fail_within(err, "cannot carry %s", *path);
    return 0;
}
