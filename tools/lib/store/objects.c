#include "store/repository.h"

#if __has_include(<git2/sys/errors.h>) /* where libgit2 1.8 moved git_error_set_str */
#include <git2/sys/errors.h>
#endif

#include "base/map.h"

enum { DEEPEST_TREE = 64 };

static int refuse(const char *reason) {
    git_error_set_str(GIT_ERROR_OBJECT, reason);
    return GIT_ERROR;
}

/* libgit2 unpacks an object whole, and a small one may unpack to any size. */
static int check_size(size_t size) {
    return size > LARGEST_FILE ? refuse("a file or folder is larger than the limit of 1 GiB") : 0;
}

static int load(git_object **found, struct repository *repository, const git_oid *id, git_object_t type) {
    git_odb *objects = NULL;
    git_object_t stored;
    size_t size = 0;
    int result = git_repository_odb(&objects, repository->git);
    result = result ? result : git_odb_read_header(&size, &stored, objects, id);
    result = result ? result : check_size(size);
    git_odb_free(objects);
    return result ? result : git_object_lookup(found, repository->git, id, type);
}

int object_look_up(git_object **found, struct repository *repository, const git_oid *root, const char *name,
                   git_object_t type) {
    git_object *object = NULL, *tree = NULL;
    git_tree_entry *entry = NULL;
    int result = load(&object, repository, root, GIT_OBJECT_ANY);
    if (result == 0)
        result = load(&tree, repository,
                      git_object_type(object) == GIT_OBJECT_COMMIT ? git_commit_tree_id((git_commit *)object)
                                                                   : root,
                      GIT_OBJECT_TREE);
    if (result == 0)
        result = git_tree_entry_bypath(&entry, (git_tree *)tree, name);
    if (result == 0)
        result = load(found, repository, git_tree_entry_id(entry), type);
    git_tree_entry_free(entry);
    git_object_free(tree);
    git_object_free(object);
    return result;
}

int object_insert_file(git_treebuilder *builder, struct repository *repository, const char *name,
                       const struct text *contents) {
    git_oid blob;
    int result = check_size(contents->length);
    result =
        result ? result
               : git_blob_create_from_buffer(&blob, repository->git, text_string(contents), contents->length);
    return result ? result : git_treebuilder_insert(NULL, builder, name, &blob, GIT_FILEMODE_BLOB);
}

/* Returns how many levels of folders the tree has, or libgit2's code. `heights` spares repeated visits. */
static int height_of(struct repository *repository, const git_oid *id, int depth, struct map *heights) {
    const char *key = arena_copy(heights->arena, git_oid_tostr_s(id));
    int *height = map_get(heights, key);
    if (depth + (height ? *height : 1) > DEEPEST_TREE)
        return refuse("its folders are nested more than 64 deep");
    if (height)
        return *height;
    git_object *tree = NULL;
    int highest = load(&tree, repository, id, GIT_OBJECT_TREE);
    for (size_t i = 0; highest >= 0 && i < git_tree_entrycount((git_tree *)tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex((git_tree *)tree, i);
        int below = git_tree_entry_type(entry) == GIT_OBJECT_TREE
                        ? height_of(repository, git_tree_entry_id(entry), depth + 1, heights)
                        : 0;
        highest = below < 0 || below > highest ? below : highest;
    }
    git_object_free(tree);
    if (highest < 0)
        return highest;
    map_add(heights, key, height = ARENA_NEW(heights->arena, int));
    return *height = highest + 1;
}

int object_check_depth(struct repository *repository, const git_oid *commit) {
    struct arena scratch = {0};
    git_object *found = NULL;
    int result = load(&found, repository, commit, GIT_OBJECT_COMMIT);
    if (result == 0)
        result = height_of(repository, git_commit_tree_id((git_commit *)found), 0,
                           &(struct map){.arena = &scratch});
    git_object_free(found);
    arena_free(&scratch);
    return result < 0 ? result : 0;
}
