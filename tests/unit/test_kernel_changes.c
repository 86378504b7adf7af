#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "sweep/kernel_changes.h"
#include "testing.h"

#define KERNEL(name, duration)                                                                               \
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"" name "\",\"ts\":1,\"dur\":" #duration "}"

static const char *root, *base_folder, *head_folder;
static struct strings written, notes;
static struct kernel_changes changes;
static struct error err;

static int make_folders(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    root = mkdtemp(arena_printf(arena, "%s/kernlap-test-XXXXXX", temporary ? temporary : "/tmp"));
    if (!root)
        return -1;
    base_folder = path_join(arena, root, "base");
    head_folder = path_join(arena, root, "head");
    written = notes = (struct strings){0};
    return mkdir(base_folder, S_IRWXU) || mkdir(head_folder, S_IRWXU);
}

static int remove_folders(void **state) {
    (void)state;
    EACH (path, &written)
        remove(*path);
    return remove(base_folder) || remove(head_folder) || remove(root);
}

static void write_file(const char *folder, const char *name, const char *text) {
    const char *path = path_join(arena, folder, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    LIST_PUSH(arena, &written, path);
}

static int compare_folders(void) {
    return kernel_changes_of_files(arena, &changes, &notes, &(struct strings){&base_folder, 1, 1},
                                   &(struct strings){&head_folder, 1, 1}, &err);
}

TEST(every_trace_of_a_side_adds_to_its_sums) {
    write_file(base_folder, "a.json", "[" KERNEL("scan", 10) "," KERNEL("norm", 9) "," KERNEL("same", 1) "]");
    write_file(base_folder, "b.json", "[" KERNEL("scan", 10) "]");
    write_file(head_folder, "a.json", "[" KERNEL("scan", 11) "," KERNEL("norm", 4) "]");
    write_file(head_folder, "b.json", "[" KERNEL("scan", 11) "," KERNEL("same", 1) "," KERNEL("x", null) "]");
    write_file(head_folder, "settings.json", "{}");
    assert_int_equal(compare_folders(), 0);
    assert_int_equal(changes.count, 2);
    assert_string_equal(changes.items[0].name, "norm");
    assert_near(changes.items[1].base_us, 20);
    assert_near(changes.items[1].head_us, 22);
    assert_int_equal(changes.items[1].head_calls, 2);
    assert_int_equal(notes.count, 1);
    assert_mentions(notes.items[0], "in the head, 1 event");
}

TEST(sums_that_cannot_be_compared_are_refused) {
    write_file(base_folder, "a.json", "[" KERNEL("scan", 10) "]");
    write_file(head_folder, "a.json", "{\"traceEvents\":[]}");
    assert_int_equal(compare_folders(), -1);
    assert_mentions(err.message, "the head's traces hold no device work");

    write_file(head_folder, "b.json", "[" KERNEL("scan", 10) "]");
    write_file(head_folder, "c.json", "[" KERNEL("scan", 10) "]");
    assert_int_equal(compare_folders(), -1);
    assert_mentions(err.message, "the base has 1 trace and the head 2");

    write_file(base_folder, "cut.json", "[" KERNEL("scan", 10));
    assert_int_equal(compare_folders(), -1);
    assert_mentions(err.message, "cut.json: the trace is truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_trace_of_a_side_adds_to_its_sums, make_folders, remove_folders),
        cmocka_unit_test_setup_teardown(sums_that_cannot_be_compared_are_refused, make_folders,
                                        remove_folders),
    };
    return RUN_TESTS(tests);
}
