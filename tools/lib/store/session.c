#include "store/session.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "store/local_refs.h"

#define RETRY_SECONDS 600.0
#define SHORTEST_PAUSE 0.05
#define LONGEST_PAUSE 10.0

bool store_is_path(const struct store_address *address) {
    return repository_path_of(address->location) == address->location;
}

bool store_is_absent(const struct store_address *address) {
    const char *path = repository_path_of(address->location);
    return path && !file_exists(path);
}

int session_open(struct session *store, const struct store_address *address, enum store_use use,
                 struct error *err) {
    const char *refs = address->refs ? address->refs : STORE_DEFAULT_REFS;
    size_t length = strlen(refs);
    *store = (struct session){.repository = {.name = address->location, .turn_fd = -1}};
    store->prefix = arena_copy_bytes(&store->arena, refs, length - (refs[length - 1] == '/'));
    git_libgit2_init();
    char normal[256];
    if (git_reference_normalize_name(normal, sizeof normal, store->prefix, GIT_REFERENCE_FORMAT_NORMAL) ||
        !text_equal(normal, store->prefix) || !text_starts_with(store->prefix, "refs/"))
        return fail_input(
            err, "--store-refs: \"%s\" is not a prefix for git refs, such as " STORE_DEFAULT_REFS, refs);
    const char *path = repository_path_of(address->location);
    if (!path)
        return remote_open(&store->arena, &store->repository, address->location, use, err);
    if (repository_open(&store->arena, &store->repository, path, use, err))
        return -1;
    if (store->repository.git && use != STORE_TO_READ) {
        local_clear_old_locks(&store->arena, &store->repository,
                              layout_month_pattern(&store->arena, store->prefix));
        local_clear_old_locks(&store->arena, &store->repository,
                              layout_ledger_ref(&store->arena, store->prefix));
    }
    return 0;
}

void session_close(struct session *store) {
    repository_close(&store->repository);
    remote_close(&store->repository);
    git_libgit2_shutdown();
    arena_free(&store->arena);
}

int session_refresh(struct arena *arena, struct session *store, struct month_range range, struct error *err) {
    struct repository *repository = &store->repository;
    if (repository->remote)
        return remote_fetch(repository, &range, err);
    if (range.pattern && local_check_refs(arena, repository, range.pattern, err))
        return -1;
    return range.ledger ? local_check_refs(arena, repository, range.ledger, err) : 0;
}

int session_list_months(struct arena *arena, struct session *store, struct month_range range,
                        struct months *months, struct error *err) {
    range.pattern = layout_month_pattern(arena, store->prefix);
    if (session_refresh(arena, store, range, err))
        return -1;
    return layout_list_months(arena, &store->repository, store->prefix, months, err);
}

int session_replace_ref(struct session *store, const char *ref, const git_oid *expected,
                        const git_oid *commit, struct error *err) {
    struct repository *repository = &store->repository;
    return repository->remote ? remote_swap_ref(repository, ref, expected, commit, true, err)
                              : local_swap_ref(repository, ref, expected, commit, err);
}

int session_swap_month(struct session *store, const struct month *month, const git_oid *commit,
                       struct error *err) {
    struct repository *repository = &store->repository;
    return repository->remote ? remote_swap_ref(repository, month->ref, &month->commit, commit, false, err)
                              : local_swap_ref(repository, month->ref, &month->commit, commit, err);
}

int session_retry(struct session *store, session_try *attempt, void *context, struct error *err) {
    for (double until = clock_seconds() + RETRY_SECONDS;;) {
        double began = clock_seconds();
        int result = attempt(store, context, err);
        if (result)
            return result < 0 ? -1 : 0;
        if (clock_seconds() > until)
            return fail_system(err, "%s: other writers kept the store busy for %.0f s; try again",
                               store->repository.name, RETRY_SECONDS);
        /* Writers spread out only if they pause for about as long as a try takes. */
        double window = fmin(SHORTEST_PAUSE + 2 * (clock_seconds() - began), LONGEST_PAUSE);
        clock_sleep(window * (double)(hash_unique() % 1000) / 1000);
    }
}
