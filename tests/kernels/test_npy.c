#include "folder.h"

#include <sys/stat.h>

#include "harness/npy.h"

#define HEADER_WITH_SHAPE(shape) "{'descr': '<f4', 'fortran_order': False, 'shape': " shape ", }\n"

static const float elements[6] = {1.5f, -2, 0, 1e-30f, 3e38f, 6};

static const char *put_npy(struct folder *folder, char version, const char *header, size_t element_bytes) {
    struct text file = {.arena = &folder->arena};
    const char prefix[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', version, 0, (char)strlen(header), 0, 0, 0};
    text_add_bytes(&file, prefix, version == 1 ? 10 : 12);
    text_add(&file, header);
    text_add_bytes(&file, (const char *)elements, element_bytes);
    return put_file(folder, "x.npy", file.bytes, file.length);
}

static void assert_refused(const char *path, const char *cause) {
    struct extents extents;
    struct error err = {0};
    assert_int_equal(npy_read_extents(&extents, path, ELEMENT_FLOAT32, &err), -1);
    assert_int_equal(err.status, EXIT_BAD_INPUT);
    assert_contains(err.message, path);
    assert_contains(err.message, cause);
}

static void assert_holds_the_elements(const char *path, struct extents extents) {
    float found[COUNT_OF(elements)] = {0};
    struct error err = {0};
    if (npy_read(found, path, ELEMENT_FLOAT32, &extents, &err))
        fail_msg("%s", err.message);
    assert_memory_equal(found, elements, sizeof elements);
}

static void what_is_written_reads_back(void **state) {
    struct folder *folder = *state;
    const char *path = npy_path(&folder->arena, folder->path, "x");
    const struct extents shapes[] = {EXTENTS(6), EXTENTS(2, 3), EXTENTS(1, 2, 1, 3)};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct error err;
        struct stat status;
        assert_int_equal(npy_write(path, elements, ELEMENT_FLOAT32, &shapes[i], &err), 0);
        assert_holds_the_elements(path, shapes[i]);
        assert_int_equal(stat(path, &status), 0);
        assert_int_equal((status.st_size - sizeof elements) % 64, 0);
    }
}

static void other_writers_headers_are_read(void **state) {
    const char *reordered = "{\"shape\":(2,3),\"fortran_order\":False,\"descr\":\"<f4\"}";
    for (char version = 1; version <= 3; version++)
        assert_holds_the_elements(put_npy(*state, version, reordered, sizeof elements), EXTENTS(2, 3));
}

static void bad_headers_are_refused_with_their_cause(void **state) {
    const char *cases[][2] = {
        {"", "lacks one of"},
        {"{'descr': '<f4', 'shape': (6,)}", "lacks one of"},
        {"{'fortran_order': False, 'shape': (6,), 'descr':", "lacks one of"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (3,)}", "are '<f8', but must be float32"},
        {"{'descr': '>f4', 'fortran_order': False, 'shape': (6,)}", "are '>f4'"},
        {"{'descr': '<i4', 'fortran_order': False, 'shape': (6,)}", "are '<i4'"},
        {"{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3)}", "Fortran order"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (2, ", "not a tuple"},
        {HEADER_WITH_SHAPE("6"), "not a tuple"},
        {HEADER_WITH_SHAPE("(-6,)"), "not a tuple"},
        {HEADER_WITH_SHAPE("(2 3)"), "not a tuple"},
        {HEADER_WITH_SHAPE("(1,1,1,1,1,1,1,1,6)"), "more than 8 axes"},
        {HEADER_WITH_SHAPE("(7,)"), "holds 24 bytes of elements, but its shape needs 28"},
        {HEADER_WITH_SHAPE("(5,)"), "holds 24 bytes of elements, but its shape needs 20"},
        {HEADER_WITH_SHAPE("(9223372036854775811, 2)"), "its shape needs"}, /* 6, modulo 2^64 */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(put_npy(*state, 1, cases[i][0], sizeof elements), cases[i][1]);
    assert_refused(put_npy(*state, 4, HEADER_WITH_SHAPE("(6,)"), sizeof elements), "format version 4");
    assert_refused(put_file(*state, "x.npy", "\x93NUMPY\2\0\xff\xff\xff\xff", 12), "the limit is 4096");
}

static void a_file_cut_at_any_byte_is_refused(void **state) {
    struct folder *folder = *state;
    struct text whole = {.arena = &folder->arena};
    struct error err;
    assert_int_equal(
        file_read(&whole, put_npy(folder, 1, HEADER_WITH_SHAPE("(6,)"), sizeof elements), 999, &err), 0);
    for (size_t length = 0; length < whole.length; length++) {
        const char *cause =
            length < whole.length - sizeof elements ? "inside its header" : "its shape needs 24";
        assert_refused(put_file(folder, "cut.npy", whole.bytes, length),
                       length < 8 ? "not a .npy file" : cause);
    }
}

static void other_things_than_npy_files_are_refused(void **state) {
    struct folder *folder = *state;
    const char *path = npy_path(&folder->arena, folder->path, "pipe");
    assert_refused(path, "No such file");
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_refused(path, "not a regular file");
    assert_refused(folder->path, "not a regular file");
    assert_refused(put_file(folder, "x.npy", "1.5,-2,0,6\n", 11), "not a .npy file");
}

static void another_shape_is_refused(void **state) {
    float found[COUNT_OF(elements)];
    struct error err;
    const char *path = put_npy(*state, 1, HEADER_WITH_SHAPE("(2, 3)"), sizeof elements);
    assert_int_equal(npy_read(found, path, ELEMENT_FLOAT32, &EXTENTS(3, 2), &err), -1);
    assert_contains(err.message, "has shape (2, 3), but must have (3, 2)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(what_is_written_reads_back),
        FOLDER_TEST(other_writers_headers_are_read),
        FOLDER_TEST(bad_headers_are_refused_with_their_cause),
        FOLDER_TEST(a_file_cut_at_any_byte_is_refused),
        FOLDER_TEST(other_things_than_npy_files_are_refused),
        FOLDER_TEST(another_shape_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
