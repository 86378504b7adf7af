#include "store/ledger_ref.h"

#include "base/clock.h"

#define LEDGER_FILE "ledger.json"

int ledger_ref_read(struct arena *arena, struct session *store, struct ledger *ledger, git_oid *commit,
                    struct error *err) {
    struct repository *repository = &store->repository;
    const char *ref = layout_ledger_ref(arena, store->prefix);
    struct text contents = {.arena = arena};
    *ledger = (struct ledger){0};
    *commit = (git_oid){0};
    int result = git_reference_name_to_id(commit, repository->git, ref);
    if (result == GIT_ENOTFOUND)
        return 0;
    if (result)
        return fail_git(repository, arena_printf(arena, "read %s", ref), err);
    if (layout_read_file(repository, commit, LEDGER_FILE, &contents, err))
        return fail_within(err, "%s", ref);
    if (codec_read(arena, &ledger_format, &ledger_schema, ledger, text_string(&contents), contents.length,
                   err))
        return fail_within(err, "%s: %s:" LEDGER_FILE, repository->name, ref);
    ledger_correct_dates(ledger, date_now() + STORE_CLOCK_SLACK);
    return 0;
}

/* The commit has no parent, as a fetch would take its whole history along. */
static int commit_ledger(struct repository *repository, const struct text *contents, git_oid *commit) {
    git_treebuilder *builder = NULL;
    git_tree *tree = NULL;
    git_signature *author = NULL;
    git_oid tree_id;
    int result = git_treebuilder_new(&builder, repository->git, NULL);
    if (result == 0)
        result = object_insert_file(builder, repository, LEDGER_FILE, contents);
    if (result == 0)
        result = git_treebuilder_write(&tree_id, builder);
    if (result == 0)
        result = git_tree_lookup(&tree, repository->git, &tree_id);
    if (result == 0)
        result = git_signature_now(&author, "kernlap", "kernlap@invalid");
    if (result == 0)
        result = git_commit_create_v(commit, repository->git, NULL, author, author, NULL,
                                     "Update the ledger\n", tree, 0);
    git_signature_free(author);
    git_tree_free(tree);
    git_treebuilder_free(builder);
    return result;
}

struct edit {
    ledger_editor *apply;
    void *context;
};

static int edit_once(struct arena *arena, struct session *store, const struct edit *edit, struct error *err) {
    struct repository *repository = &store->repository;
    const char *ref = layout_ledger_ref(arena, store->prefix);
    struct text before = {.arena = arena}, after = {.arena = arena};
    struct ledger ledger;
    git_oid old, commit;
    if (session_refresh(arena, store, (struct month_range){.ledger = ref}, err) ||
        ledger_ref_read(arena, store, &ledger, &old, err))
        return -1;
    codec_write(&before, &ledger_format, &ledger_schema, &ledger, INDENTED);
    if (edit->apply(edit->context, arena, &ledger, err))
        return -1;
    codec_write(&after, &ledger_format, &ledger_schema, &ledger, INDENTED);
    if (text_equal(before.bytes, after.bytes))
        return 1;
    if ((repository->remote && !git_oid_is_zero(&old) && object_check_depth(repository, &old)) ||
        commit_ledger(repository, &after, &commit))
        return fail_git(repository, "write to the store", err);
    return session_replace_ref(store, ref, &old, &commit, err);
}

static int try_edit(struct session *store, void *edit, struct error *err) {
    struct arena scratch = {0};
    int result = edit_once(&scratch, store, edit, err);
    arena_free(&scratch);
    return result;
}

int store_edit_ledger(const struct store_address *address, ledger_editor *apply, void *context,
                      struct error *err) {
    struct session store;
    int result = session_open(&store, address, STORE_TO_CHANGE, err);
    if (result == 0 && !store.repository.git)
        result = fail_input(err, "%s: there is no store there", store.repository.name);
    if (result == 0)
        result = session_retry(&store, try_edit, &(struct edit){apply, context}, err);
    session_close(&store);
    return result;
}

static int merge_changes(void *changes, struct arena *arena, struct ledger *ledger, struct error *err) {
    (void)err;
    ledger_merge(arena, ledger, changes);
    return 0;
}

int store_merge_ledger(const struct store_address *address, const struct ledger *changes, struct error *err) {
    struct ledger copy = *changes;
    return store_edit_ledger(address, merge_changes, &copy, err);
}
