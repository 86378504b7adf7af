#include "store/checks.h"

#include <string.h>

#include "base/file.h"

#define SECTION "extensions."

/* None of these changes how refs or objects are written. A value, where there is one, is the only one
 * allowed. */
static const struct {
    const char *name, *value;
} harmless[] = {
    {"noop", NULL},           {"noop-v1", NULL},
    {"partialclone", NULL},   {"preciousobjects", NULL},
    {"worktreeconfig", NULL}, {"relativeworktrees", NULL},
    {"objectformat", "sha1"}, {"refstorage", "files"},
};

int extensions_refuse(const struct repository *repository, const char *feature, struct error *err) {
    return fail_input(
        err,
        "%s: a store cannot be kept in a repository with %s; use one that has SHA-1 objects and "
        "its refs in files",
        repository->name, feature);
}

static bool is_harmless(const char *name, const char *value) {
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (text_equal(name, harmless[i].name))
            return !harmless[i].value || text_equal(value, harmless[i].value);
    return false;
}

static int note_if_harmful(const git_config_entry *entry, void *context) {
    struct text *harmful = context;
    bool is_fine = true;
    if (text_starts_with(entry->name, SECTION))
        is_fine = is_harmless(entry->name + strlen(SECTION), entry->value);
    else if (text_equal(entry->name, "core.repositoryformatversion"))
        is_fine = text_equal(entry->value, "0") || text_equal(entry->value, "1");
    if (!is_fine && !harmful->length)
        text_add(harmful,
                 arena_printf(harmful->arena, "%s=%s", entry->name, entry->value ? entry->value : "true"));
    return 0;
}

/* Later versions of libgit2 make a check of their own, which knows fewer of the harmless extensions. */
static void allow_harmless(void) {
#if LIBGIT2_VER_MAJOR > 1 || LIBGIT2_VER_MINOR >= 3
    const char *names[COUNT_OF(harmless)];
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        names[i] = harmless[i].name;
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, names, COUNT_OF(names));
#endif
}

int extensions_check(const struct repository *repository, const char *git_folder, struct error *err) {
    struct arena scratch = {0};
    struct text harmful = {.arena = &scratch};
    git_config *config = NULL;
    int result = 0;
    if (git_config_open_ondisk(&config, path_join(&scratch, git_folder, "config")) ||
        git_config_foreach(config, note_if_harmful, &harmful))
        result = fail_git(repository, "open the store", err);
    else if (harmful.length)
        result = extensions_refuse(repository, harmful.bytes, err);
    else
        allow_harmless();
    git_config_free(config);
    arena_free(&scratch);
    return result;
}
