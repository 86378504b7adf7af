/* Running git, and the hash of a checkout's code. */
#include "testing.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/draft.h"
#include "checkout/checkout.h"
#include "checkout/run_git.h"

static const char *folder;

#define GIT(inside, ...)                                                                                     \
    git_in(inside, GIT_WORDS("-c", "user.name=test", "-c", "user.email=test@invalid", "-c",                  \
                             "protocol.file.allow=always", __VA_ARGS__))

static struct git_answer git_in(const char *inside, struct strings arguments) {
    struct git_call call = {.folder = path_join(arena, folder, inside), .arguments = arguments};
    struct git_answer answer;
    struct error err;
    if (run_git(arena, &call, &answer, &err))
        fail_msg("%s", err.message);
    return answer;
}

static void write_bytes(const char *name, const char *bytes, size_t length) {
    assert_int_equal(file_replace(path_join(arena, folder, name), bytes, length, &(struct error){0}), 0);
}

static int make_checkout(void **state) {
    (void)state;
    folder = mkdtemp(arena_copy(arena, "/tmp/kernlap-test-XXXXXX"));
    assert_non_null(folder);
    setenv("HOME", folder, true);
    GIT(".", "init", "--initial-branch=main");
    write_bytes("kernel", "a\0b", 3);
    GIT(".", "add", "kernel");
    GIT(".", "commit", "--message=First");
    return 0;
}

static int remove_checkout(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static const char *code(void) {
    struct checkout checkout = checkout_read(arena, folder);
    if (checkout.state != CHECKOUT_READ)
        fail_msg("%s", checkout.problem);
    return checkout.code;
}

static const char *expect_new_code(struct strings *seen) {
    const char *now = code();
    assert_false(strings_contain(seen, now));
    LIST_PUSH(arena, seen, now);
    return now;
}

TEST(the_hash_follows_the_code_and_nothing_else) {
    struct strings seen = {0};
    const char *clean = expect_new_code(&seen);
    write_bytes("untracked", "x", 1);
    assert_string_equal(code(), clean);
    write_bytes("kernel", "a\0c", 3);
    expect_new_code(&seen);
    write_bytes("kernel", "a\0c\0", 4);
    const char *edited = expect_new_code(&seen);
    GIT(".", "add", "kernel");
    assert_string_equal(code(), edited);
    const char *path = path_join(arena, folder, "kernel");
    unlink(path);
    expect_new_code(&seen);
    assert_int_equal(symlink("untracked", path), 0);
    expect_new_code(&seen);
    GIT(".", "reset", "--hard");
    assert_string_equal(code(), clean);
    GIT(".", "commit", "--allow-empty", "--message=Second");
    expect_new_code(&seen);
}

TEST(the_hash_reaches_into_submodules) {
    struct strings seen = {0};
    GIT(".", "clone", ".", "upstream");
    GIT(".", "submodule", "add", path_join(arena, folder, "upstream"), "a library");
    GIT(".", "commit", "--message=Second");
    expect_new_code(&seen);
    write_bytes("a library/kernel", "one", 3);
    expect_new_code(&seen);
    write_bytes("a library/kernel", "two", 3);
    expect_new_code(&seen);
    GIT("a library", "commit", "--all", "--message=Third");
    expect_new_code(&seen);
    GIT("a library", "commit", "--allow-empty", "--message=Fourth");
    expect_new_code(&seen);
}

TEST(a_folder_that_is_not_there_cannot_be_read) {
    struct checkout checkout = checkout_read(arena, path_join(arena, folder, "absent"));
    assert_int_equal(checkout.state, CHECKOUT_UNREADABLE);
    assert_mentions(checkout.problem, "absent");
}

TEST(a_failure_has_gits_status_and_words) {
    struct git_call call = {.folder = folder, .arguments = GIT_WORDS("cat-file", "-p", "$(no shell); here")};
    struct git_answer answer;
    struct error err;
    assert_int_equal(run_git(arena, &call, &answer, &err), -1);
    assert_int_equal(answer.status, 128);
    assert_mentions(err.message, "$(no shell); here");
}

TEST(both_streams_may_outgrow_a_pipe) {
    struct git_answer answer =
        GIT(".", "-c", "alias.flood=!head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero", "flood");
    assert_int_equal(answer.errors.length, 300000);
    assert_int_equal(answer.output.length, 200000);
}

TEST(git_gets_the_signals_that_its_caller_blocks) {
    struct git_call call = {.folder = folder,
                            .arguments = GIT_WORDS("-c", "alias.end=!kill -USR1 $PPID", "end")};
    struct git_answer answer;
    struct error err;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    enum checkout_state read = checkout_read(arena, folder).state;
    int result = run_git(arena, &call, &answer, &err);
    sigprocmask(SIG_SETMASK, &before, NULL);
    assert_int_equal(read, CHECKOUT_READ);
    assert_int_equal(result, -1);
    assert_mentions(err.message, "a signal ended it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_hash_follows_the_code_and_nothing_else, make_checkout,
                                        remove_checkout),
        cmocka_unit_test_setup_teardown(the_hash_reaches_into_submodules, make_checkout, remove_checkout),
        cmocka_unit_test_setup_teardown(a_folder_that_is_not_there_cannot_be_read, make_checkout,
                                        remove_checkout),
        cmocka_unit_test_setup_teardown(a_failure_has_gits_status_and_words, make_checkout, remove_checkout),
        cmocka_unit_test_setup_teardown(both_streams_may_outgrow_a_pipe, make_checkout, remove_checkout),
        cmocka_unit_test_setup_teardown(git_gets_the_signals_that_its_caller_blocks, make_checkout,
                                        remove_checkout),
    };
    return RUN_TESTS(tests);
}
