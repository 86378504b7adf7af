#include "checkout/checkout.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "checkout/run_git.h"

#define SUBMODULE_MODE "160000 "

enum { DEEPEST_SUBMODULE = 32 };

/* One repository's work tree: the checkout itself, or a submodule. */
struct tree {
    struct arena *arena;
    const char *top;
    struct strings options; /* that go before every command */

    const char *commit, *branch;
    bool dirty;
    uint64_t code;
};

static bool has_dot_git(struct arena *arena, const char *folder) {
    struct stat found;
    return lstat(path_join(arena, folder, ".git"), &found) == 0;
}

/* Found without git, which may be missing, or refuse to say. Like git, it stays on one file system. */
static const char *top_of(struct arena *arena, const char *real_folder) {
    struct stat start, here;
    const char *folder = real_folder;
    if (stat(folder, &start))
        return NULL;
    while (!has_dot_git(arena, folder)) {
        const char *parent = path_folder(arena, folder);
        if (text_equal(parent, folder) || stat(parent, &here) || here.st_dev != start.st_dev)
            return NULL;
        folder = parent;
    }
    return folder;
}

/* Runs a command that ends each record with `separator`. */
static int ask(const struct tree *tree, struct strings command, char separator, struct strings *records,
               struct error *err) {
    struct git_call call = {
        .folder = tree->top,
        /* With no protocol allowed, a partial clone cannot fetch what it lacks. */
        .variables = GIT_WORDS("GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")};
    struct git_answer answer;
    EACH (option, &tree->options)
        LIST_PUSH(tree->arena, &call.arguments, *option);
    EACH (word, &command)
        LIST_PUSH(tree->arena, &call.arguments, *word);
    *records = (struct strings){0};
    if (run_git(tree->arena, &call, &answer, err))
        return -1;
    for (size_t start = 0, at = 0; at < answer.output.length; at++)
        if (answer.output.bytes[at] == separator) {
            answer.output.bytes[at] = '\0';
            LIST_PUSH(tree->arena, records, answer.output.bytes + start);
            start = at + 1;
        }
    return 0;
}

static void set_option(struct tree *tree, const char *setting) {
    LIST_PUSH(tree->arena, &tree->options, "-c");
    LIST_PUSH(tree->arena, &tree->options, setting);
}

/* git runs a file's filter to tell whether it has changed. The user's own, such as Git LFS, stay on, but not
 * in another's repository, as a filter may take orders from there. */
static int switch_off_filters(struct tree *tree, struct error *err) {
    struct stat owner;
    struct strings scopes_and_names;
    bool is_ours = stat(path_join(tree->arena, tree->top, ".git"), &owner) == 0 && owner.st_uid == geteuid();
    if (ask(tree, GIT_WORDS("config", "--list", "--name-only", "--show-scope", "-z"), '\0', &scopes_and_names,
            err))
        return -1;
    for (size_t i = 0; i + 1 < scopes_and_names.count; i += 2) {
        const char *scope = scopes_and_names.items[i], *name = scopes_and_names.items[i + 1];
        bool is_repositorys = text_equal(scope, "local") || text_equal(scope, "worktree");
        if (!text_starts_with(name, "filter.") || (is_ours && !is_repositorys))
            continue;
        if (strchr(name, '=')) /* at which "-c" would cut it */
            return fail_input(err, "%s: its %s cannot be switched off", tree->top, name);
        int driver_length = (int)(strrchr(name, '.') - name);
        set_option(tree, arena_printf(tree->arena, "%s=", name));
        set_option(tree, arena_printf(tree->arena, "%.*s.required=false", driver_length, name));
    }
    return 0;
}

/* In a container a workflow's checkout has another owner, and git will not discover such a repository, lest
 * it run what that owner configured. So the repository is named outright, and all of that is switched off. */
static int tree_open(struct arena *arena, struct tree *tree, const char *top, struct error *err) {
    *tree = (struct tree){.arena = arena, .top = top};
    LIST_PUSH(arena, &tree->options, "--git-dir=.git");
    LIST_PUSH(arena, &tree->options, "--work-tree=.");
    set_option(tree, "core.fsmonitor=");
    set_option(tree, "core.hooksPath=/dev/null");
    return switch_off_filters(tree, err);
}

static int hash_contents(uint64_t *hash, const char *path, struct error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    char bytes[1 << 16];
    for (size_t length; (length = fread(bytes, 1, sizeof bytes - 1, file));) {
        bytes[length] = '\0';
        for (size_t at = 0; at <= length; at += strlen(bytes + at) + 1)
            *hash = hash_add(*hash, bytes + at);
    }
    int result = ferror(file) ? fail_input(err, "%s: cannot read: %s", path, strerror(errno)) : 0;
    fclose(file);
    return result;
}

/* What is there now is hashed, and not a diff, so that staging a change makes no difference. */
static int add_change(struct tree *tree, const char *name, struct error *err) {
    const char *path = path_join(tree->arena, tree->top, name);
    char target[PATH_MAX] = "";
    struct stat found;
    tree->dirty = true;
    tree->code = hash_add(tree->code, name);
    if (lstat(path, &found)) {
        tree->code = hash_add(tree->code, "absent");
    } else if (S_ISLNK(found.st_mode) && readlink(path, target, sizeof target - 1) >= 0) {
        tree->code = hash_add(hash_add(tree->code, "link"), target);
    } else if (S_ISREG(found.st_mode)) {
        tree->code = hash_add(tree->code, found.st_mode & S_IXUSR ? "program" : "file");
        return hash_contents(&tree->code, path, err);
    }
    return 0;
}

/* A changed file's record is "1" and an unmerged one's "u", and then some fields before the path. */
static const char *changed_path(const char *record) {
    int fields = *record == '1' ? 8 : *record == 'u' ? 10 : 0;
    const char *rest = fields ? record : NULL;
    for (; rest && fields; fields--) {
        rest = strchr(rest, ' ');
        rest = rest ? rest + 1 : NULL;
    }
    return rest;
}

/* NULL unless the record is this header, with a value other than `none`. */
static const char *header_value(const char *record, const char *header, const char *none) {
    return text_starts_with(record, header) && !text_equal(record + strlen(header), none)
               ? record + strlen(header)
               : NULL;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* git is kept out of the submodules' work trees, as each has a configuration of its own to switch off. */
static int read_status(struct tree *tree, struct strings *changed, struct error *err) {
    struct strings records;
    if (ask(tree,
            GIT_WORDS("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
                      "--untracked-files=no", "--ignore-submodules=dirty"),
            '\0', &records, err))
        return -1;
    EACH (record, &records) {
        const char *path = changed_path(*record);
        const char *commit = header_value(*record, "# branch.oid ", "(initial)");
        const char *branch = header_value(*record, "# branch.head ", "(detached)");
        if (commit)
            tree->commit = commit;
        else if (branch)
            tree->branch = branch;
        else if (path)
            LIST_PUSH(tree->arena, changed, path);
    }
    LIST_SORT(changed, compare_texts);
    return 0;
}

/* Only those that are checked out. */
static int list_submodules(const struct tree *tree, struct strings *names, struct error *err) {
    struct strings records;
    if (ask(tree, GIT_WORDS("ls-files", "--stage", "-z"), '\0', &records, err))
        return -1;
    EACH (record, &records) {
        const char *tab = strchr(*record, '\t');
        if (tab && text_starts_with(*record, SUBMODULE_MODE) &&
            has_dot_git(tree->arena, path_join(tree->arena, tree->top, tab + 1)))
            LIST_PUSH(tree->arena, names, tab + 1);
    }
    return 0;
}

static int tree_read(struct arena *arena, struct tree *tree, const char *top, int depth, struct error *err) {
    struct strings changed = {0}, submodules = {0};
    if (depth > DEEPEST_SUBMODULE)
        return fail_input(err, "%s: submodules are nested more than %d deep", top, DEEPEST_SUBMODULE);
    if (tree_open(arena, tree, top, err) || read_status(tree, &changed, err) ||
        list_submodules(tree, &submodules, err))
        return -1;
    tree->code = hash_add(HASH_START, tree->commit);
    EACH (name, &changed)
        if (add_change(tree, *name, err))
            return -1;
    EACH (name, &submodules) {
        struct tree inner;
        if (tree_read(arena, &inner, path_join(arena, top, *name), depth + 1, err))
            return -1;
        bool is_at_another_commit = strings_contain(&changed, *name);
        if (inner.dirty || is_at_another_commit)
            tree->code = hash_add(hash_add(tree->code, *name), hash_text(arena, inner.code));
        tree->dirty |= inner.dirty;
    }
    return 0;
}

/* The commits of the branch, here and at origin: none if it does not exist. */
static int tips_of(const struct tree *tree, const char *branch, struct strings *tips, struct error *err) {
    const char *local = arena_printf(tree->arena, "refs/heads/%s", branch);
    const char *remote = arena_printf(tree->arena, "refs/remotes/origin/%s", branch);
    struct strings refs;
    *tips = (struct strings){0};
    if (ask(tree, GIT_WORDS("for-each-ref", "--format=%(refname)%0a%(objectname)", local, remote), '\n',
            &refs, err))
        return -1;
    for (size_t i = 0; i + 1 < refs.count; i += 2) /* "refs/heads/main" also lists "refs/heads/main/topic" */
        if (text_equal(refs.items[i], local) || text_equal(refs.items[i], remote))
            LIST_PUSH(tree->arena, tips, refs.items[i + 1]);
    return 0;
}

/* NULL if there is no origin/HEAD, which git reports as a failure. */
static const char *branch_of_origin(const struct tree *tree) {
    struct strings lines;
    if (ask(tree, GIT_WORDS("symbolic-ref", "refs/remotes/origin/HEAD"), '\n', &lines, &(struct error){0}) ||
        !lines.count)
        return NULL;
    return header_value(lines.items[0], "refs/remotes/origin/", "");
}

static int read_default_branch(struct checkout *checkout, const struct tree *tree, struct error *err) {
    const char *named = branch_of_origin(tree);
    const struct strings candidates = named ? GIT_WORDS(named) : GIT_WORDS("main", "master");
    EACH (candidate, &candidates) {
        struct strings tips;
        if (tips_of(tree, *candidate, &tips, err))
            return -1;
        if (!named && !tips.count)
            continue;
        checkout->default_branch = *candidate;
        checkout->on_default_branch =
            tree->branch ? text_equal(tree->branch, *candidate) : strings_contain(&tips, tree->commit);
        break;
    }
    return 0;
}

static struct checkout unreadable(struct arena *arena, const char *top, const struct error *err) {
    return (struct checkout){
        .state = CHECKOUT_UNREADABLE, .top = top, .problem = arena_copy(arena, err->message)};
}

struct checkout checkout_read(struct arena *arena, const char *folder) {
    char real_folder[PATH_MAX];
    struct error err;
    if (!realpath(folder, real_folder)) {
        error_set(&err, EXIT_BAD_INPUT, "%s: %s", folder, strerror(errno));
        return unreadable(arena, NULL, &err);
    }
    struct checkout checkout = {.state = CHECKOUT_READ, .top = arena_copy(arena, top_of(arena, real_folder))};
    if (!checkout.top)
        return (struct checkout){.state = CHECKOUT_NONE};
    struct tree tree;
    if (tree_read(arena, &tree, checkout.top, 0, &err) || read_default_branch(&checkout, &tree, &err))
        return unreadable(arena, checkout.top, &err);
    checkout.commit = tree.commit;
    checkout.branch = tree.branch;
    checkout.dirty = tree.dirty;
    checkout.code = hash_text(arena, tree.code);
    return checkout;
}
