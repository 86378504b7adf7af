#include "store/layout.h"

#include <fnmatch.h>
#include <string.h>

#include "base/clock.h"
#include "model/record_files.h"
#include "store/repository.h"

#define FORMAT_FILE "format.json"
#define RUNS_FOLDER "runs"

/* GitHub refuses a push with a file of over 100 MB, so a larger one is kept in pieces. */
enum { LARGEST_PIECE = 100 * 1000 * 1000 };

const char *layout_month_pattern(struct arena *arena, const char *prefix) {
    return arena_printf(arena, "%s/[0-9][0-9][0-9][0-9]-[0-9][0-9]", prefix);
}

const char *layout_month_ref(struct arena *arena, const char *prefix, int64_t date) {
    return arena_printf(arena, "%s/%.7s", prefix, date_text(arena, date));
}

const char *layout_ledger_ref(struct arena *arena, const char *prefix) {
    return arena_printf(arena, "%s/ledger", prefix);
}

const char *layout_month_name(const struct month *month) {
    return strrchr(month->ref, '/') + 1;
}

const char *layout_run_name(struct arena *arena, const struct run_info *run) {
    return arena_printf(arena, "%.15s.%03dZ-%s-%s", date_stamp(arena, run->date), (int)(run->date % 1000),
                        text_slug(arena, run->id, 40), run_key(arena, run));
}

const char *layout_key_of_name(const char *name) {
    const char *dash = strrchr(name, '-');
    return dash ? dash + 1 : name;
}

static int compare_months(const void *a, const void *b) {
    return strcmp(((const struct month *)a)->ref, ((const struct month *)b)->ref);
}

int layout_list_months(struct arena *arena, struct repository *repository, const char *prefix,
                       struct months *months, struct error *err) {
    const char *pattern = layout_month_pattern(arena, prefix);
    git_strarray refs = {0};
    int result = git_reference_list(&refs, repository->git);
    for (size_t i = 0; result == 0 && i < refs.count; i++)
        if (fnmatch(pattern, refs.strings[i], 0) == 0) {
            struct month month = {.ref = arena_copy(arena, refs.strings[i])};
            result = git_reference_name_to_id(&month.commit, repository->git, month.ref);
            if (result == 0)
                LIST_PUSH(arena, months, month);
            result = result == GIT_ENOTFOUND ? 0 : result; /* pruned since it was listed */
        }
    git_strarray_dispose(&refs);
    LIST_SORT(months, compare_months);
    return result ? fail_git(repository, "list the store", err) : 0;
}

int layout_read_file(struct repository *repository, const git_oid *root, const char *name,
                     struct text *contents, struct error *err) {
    git_object *blob = NULL;
    if (object_look_up(&blob, repository, root, name, GIT_OBJECT_BLOB))
        return fail_git(repository, arena_printf(contents->arena, "read %s", name), err);
    text_add_bytes(contents, git_blob_rawcontent((git_blob *)blob),
                   (size_t)git_blob_rawsize((git_blob *)blob));
    git_object_free(blob);
    return 0;
}

int layout_list_runs(struct arena *arena, struct repository *repository, const struct month *month,
                     struct run_folders *runs, struct error *err) {
    struct text format = {.arena = arena};
    git_object *folder = NULL;
    if (layout_read_file(repository, &month->commit, FORMAT_FILE, &format, err))
        return fail_within(err, "%s", month->ref);
    if (record_files_check_format(&format, err))
        return fail_within(err, "%s: %s:" FORMAT_FILE, repository->name, month->ref);
    if (object_look_up(&folder, repository, &month->commit, RUNS_FOLDER, GIT_OBJECT_TREE))
        return fail_git(repository, arena_printf(arena, "read %s", month->ref), err);
    for (size_t i = 0; i < git_tree_entrycount((git_tree *)folder); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex((git_tree *)folder, i);
        LIST_PUSH(
            arena, runs,
            (struct run_folder){arena_copy(arena, git_tree_entry_name(entry)), *git_tree_entry_id(entry)});
    }
    git_object_free(folder);
    return 0;
}

/* NAME, NAME.2, NAME.3 and so on. */
static const char *piece_name(struct arena *arena, const char *name, int number) {
    return number == 1 ? name : arena_printf(arena, "%s.%d", name, number);
}

static bool has_entry(struct repository *repository, const git_oid *root, const char *name) {
    git_tree *tree = NULL;
    bool found = git_tree_lookup(&tree, repository->git, root) == 0 && git_tree_entry_byname(tree, name);
    git_tree_free(tree);
    return found;
}

static int read_pieces(struct repository *repository, const git_oid *tree, const char *name,
                       struct text *contents, struct error *err) {
    for (int number = 1;; number++) {
        const char *piece = piece_name(contents->arena, name, number);
        if (number > 1 && !has_entry(repository, tree, piece))
            return 0;
        if (layout_read_file(repository, tree, piece, contents, err))
            return -1;
        if (contents->length > LARGEST_FILE)
            return fail_system(err, "%s: %s is larger than the limit of 1 GiB", repository->name, name);
    }
}

static int insert_pieces(git_treebuilder *builder, struct repository *repository, const char *name,
                         const struct text *contents) {
    if (contents->length <= LARGEST_PIECE || contents->length > LARGEST_FILE) /* which it refuses */
        return object_insert_file(builder, repository, name, contents);
    int result = 0, number = 1;
    for (size_t at = 0; result == 0 && at < contents->length; number++) {
        struct text piece = {.bytes = contents->bytes + at, .length = contents->length - at};
        if (piece.length > LARGEST_PIECE) {
            const char *last_break = memrchr(piece.bytes, '\n', LARGEST_PIECE);
            piece.length = last_break ? (size_t)(last_break + 1 - piece.bytes) : LARGEST_PIECE;
        }
        result = object_insert_file(builder, repository, piece_name(contents->arena, name, number), &piece);
        at += piece.length;
    }
    return result;
}

int layout_read_run(struct arena *arena, struct repository *repository, const struct run_folder *folder,
                    enum store_depth depth, struct record *record, struct error *err) {
    struct text files[RECORD_FILES];
    for (int i = 0; i < RECORD_FILES; i++) {
        files[i] = (struct text){.arena = arena};
        if ((i != RECORD_ROWS || depth == STORE_WITH_ROWS) &&
            read_pieces(repository, &folder->tree, record_file_names[i], &files[i], err))
            return fail_within(err, "run %s", folder->name);
    }
    if (record_files_read(arena, record, files, err) == 0)
        return 0;
    err->status = EXIT_INFRASTRUCTURE;
    return fail_within(err, "%s: run %s is damaged", repository->name, folder->name);
}

int layout_write_run(struct repository *repository, const struct record *record, git_oid *tree,
                     struct error *err) {
    struct arena scratch = {0};
    struct text files[RECORD_FILES];
    record_files_write(&scratch, files, record);
    git_treebuilder *builder = NULL;
    int result = git_treebuilder_new(&builder, repository->git, NULL);
    for (int i = 0; result == 0 && i < RECORD_FILES; i++)
        result = insert_pieces(builder, repository, record_file_names[i], &files[i]);
    if (result == 0)
        result = git_treebuilder_write(tree, builder);
    git_treebuilder_free(builder);
    arena_free(&scratch);
    return result ? fail_git(repository, "write to the store", err) : 0;
}

static int write_runs_tree(git_oid *tree, struct repository *repository, const struct month *month,
                           const struct run_folders *runs) {
    git_object *old = NULL;
    git_treebuilder *builder = NULL;
    int result = git_oid_is_zero(&month->commit)
                     ? 0
                     : object_look_up(&old, repository, &month->commit, RUNS_FOLDER, GIT_OBJECT_TREE);
    if (result == 0)
        result = git_treebuilder_new(&builder, repository->git, (git_tree *)old);
    for (size_t i = 0; result == 0 && i < runs->count; i++)
        result = git_treebuilder_insert(NULL, builder, runs->items[i].name, &runs->items[i].tree,
                                        GIT_FILEMODE_TREE);
    if (result == 0)
        result = git_treebuilder_write(tree, builder);
    git_treebuilder_free(builder);
    git_object_free(old);
    return result;
}

/* Whatever else the month's tree holds is kept: a later release may have put it there. */
static int write_root_tree(struct arena *arena, git_tree **root, struct repository *repository,
                           const git_commit *parent, const git_oid *runs) {
    struct text format = record_files_format(arena);
    git_tree *old = NULL;
    git_treebuilder *builder = NULL;
    git_oid tree;
    int result = parent ? git_commit_tree(&old, parent) : 0;
    if (result == 0)
        result = git_treebuilder_new(&builder, repository->git, old);
    if (result == 0 && !parent)
        result = object_insert_file(builder, repository, FORMAT_FILE, &format);
    if (result == 0)
        result = git_treebuilder_insert(NULL, builder, RUNS_FOLDER, runs, GIT_FILEMODE_TREE);
    if (result == 0)
        result = git_treebuilder_write(&tree, builder);
    git_treebuilder_free(builder);
    git_tree_free(old);
    return result ? result : git_tree_lookup(root, repository->git, &tree);
}

int layout_commit(struct arena *arena, struct repository *repository, const struct month *month,
                  const struct run_folders *runs, git_oid *commit, struct error *err) {
    const char *message = runs->count == 1 ? arena_printf(arena, "Store run %s\n", runs->items[0].name)
                                           : arena_printf(arena, "Store %zu runs\n", runs->count);
    git_commit *parent = NULL;
    git_tree *root = NULL;
    git_signature *author = NULL;
    git_oid runs_tree;
    int result =
        git_oid_is_zero(&month->commit) ? 0 : git_commit_lookup(&parent, repository->git, &month->commit);
    if (result == 0)
        result = write_runs_tree(&runs_tree, repository, month, runs);
    if (result == 0)
        result = write_root_tree(arena, &root, repository, parent, &runs_tree);
    if (result == 0)
        result = git_signature_now(&author, "kernlap", "kernlap@invalid");
    if (result == 0)
        result = git_commit_create_v(commit, repository->git, NULL, author, author, NULL, message, root,
                                     parent ? 1 : 0, parent);
    git_signature_free(author);
    git_tree_free(root);
    git_commit_free(parent);
    return result ? fail_git(repository, "write to the store", err) : 0;
}
