#include "store/checkout.h"

#include <git2.h>

void checkout_describe_run(struct arena *arena, struct run_info *run) {
    git_repository *repository = NULL;
    git_reference *head = NULL, *origin_head = NULL;
    git_libgit2_init();
    if (git_repository_open_ext(&repository, ".", 0, NULL) == 0 &&
        git_repository_head(&head, repository) == 0) {
        run->commit = arena_copy(arena, git_oid_tostr_s(git_reference_target(head)));
        run->branch = git_reference_is_branch(head) ? arena_copy(arena, git_reference_shorthand(head)) : NULL;
        if (run->branch && git_reference_lookup(&origin_head, repository, "refs/remotes/origin/HEAD") == 0)
            run->trial = !text_equal(git_reference_symbolic_target(origin_head),
                                     arena_printf(arena, "refs/remotes/origin/%s", run->branch));
    }
    git_reference_free(origin_head);
    git_reference_free(head);
    git_repository_free(repository);
    git_libgit2_shutdown();
}
