/* Reading and decoding, and finding a unit's files from another folder. */
#include "testing.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/draft.h"
#include "formats/csv.h"
#include "formats/formats.h"
#include "run/result_files.h"

static int collect(void *table, const struct row_line *line, size_t line_number, struct error *err) {
    (void)line_number, (void)err;
    row_table_add(arena, table, &line->row, &line->run);
    return 0;
}

static const char *file_with(const char *bytes, size_t length) {
    static int fd;
    fd = fd ? fd : memfd_create("test", 0);
    assert_int_equal(ftruncate(fd, 0), 0);
    assert_int_equal(pwrite(fd, bytes, length, 0), length);
    return arena_printf(arena, "/proc/self/fd/%d", fd);
}

static int read_bytes(struct row_table *table, const char *bytes, size_t length, struct error *err) {
    const struct source source = {.path = file_with(bytes, length), .name = "memory"};
    return formats_visit(arena, &source, NULL, collect, table, &(struct read_report){0}, err);
}

TEST(a_table_keeps_the_order_and_shares_the_runs) {
    static const char lines[] = "{\"row\":\"b\",\"value\":1,\"run\":\"r\",\"node\":\"n\"}\n"
                                "{\"row\":\"a\",\"value\":2}\n"
                                "{\"row\":\"c\",\"value\":3,\"run\":\"r\"}\n";
    struct row_table table = {0};
    struct error err;
    for (int i = 0; i < 20; i++) /* so that the table grows */
        assert_int_equal(read_bytes(&table, lines, sizeof lines - 1, &err), 0);
    assert_int_equal(table.count, 60);
    assert_string_equal(table.items[0].row.node, "n");
    assert_string_equal(table.items[58].row.name, "a");
    assert_null(table.items[1].run->id);
    assert_ptr_equal(table.items[0].run, table.items[59].run);
}

TEST(no_part_of_a_document_passes_for_the_whole) {
    static const char *const documents[] = {
        "window.BENCHMARK_DATA = "
        "{\"entries\":{\"s\":[{\"date\":1772352000000,\"benches\":[{\"name\":\"a\",\"value\":NaN}]}]}}",
        "{\"benchmarks\":\n[{\"name\":\"a\\\"\",\"real_time\":12}\n]}",
        "row,value,status\n\"a\",12,ok",
        "N,A (ms),B (ms)\n8.000000,1.250000,12.500000",
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        for (size_t length = 0; length <= strlen(documents[i]); length++) {
            struct error err;
            int result = read_bytes(&(struct row_table){0}, documents[i], length, &err);
            assert_int_equal(result, length < strlen(documents[i]) ? -1 : 0);
            if (result)
                assert_mentions(err.message, "memory");
        }
}

static int gather(void *text, const char *bytes, size_t length, struct error *err) {
    (void)err;
    text_add_bytes(text, bytes, length);
    return 0;
}

/* The text, or else the error. */
static const char *decoded(const char *bytes, size_t length, unsigned piece_bytes) {
    const struct source source = {.path = file_with(bytes, length), .name = "f", .piece_bytes = piece_bytes};
    struct text text = {.arena = arena};
    struct error err;
    return decode_file(&source, gather, &text, &err) ? arena_copy(arena, err.message) : text_string(&text);
}

TEST(a_pair_or_a_mark_may_lie_across_pieces) {
    static const char little[] = "\xff\xfex\0\x35\xd8\xfc\xde\n\0\xff\xfey\0";
    static const char big[] = "\xfe\xff\0x\xd8\x35\xde\xfc\0\n\xfe\xff\0y";
    static const char joined[] =
        BYTE_ORDER_MARK "x\n" BYTE_ORDER_MARK "y" BYTE_ORDER_MARK "\r" BYTE_ORDER_MARK "z";
    for (unsigned piece = 4; piece <= 20; piece += 2) {
        assert_string_equal(decoded(little, sizeof little - 1, piece), "x𝛼\ny");
        assert_string_equal(decoded(big, sizeof big - 1, piece), "x𝛼\ny");
        assert_string_equal(decoded(joined, sizeof joined - 1, piece), "x\ny" BYTE_ORDER_MARK "\rz");
        assert_mentions(decoded(little, 5, piece), "UTF-16 text is cut short");
        assert_mentions(decoded(little, 6, piece), "UTF-16 text is cut short");
    }
}

TEST(thousands_come_in_threes) {
    static const char *const refused[] = {"1,23", "1,2345", "1234,567", "0,123", "1.2.3",
                                          "0x10", "1e",     "-",        "1e999", "5%"};
    double number;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(csv_number(&number, refused[i], '.'));
    assert_true(csv_number(&number, "-1.234.567,5E-1", ','));
    assert_near(number, -123456.75);
}

static const char *contents(const char *path) {
    struct text text = {.arena = arena};
    struct error err;
    return file_read(&text, path, 100, &err) ? "(absent)" : text_string(&text);
}

TEST(files_are_found_in_the_folder_where_the_command_ran) {
    char root[] = "/tmp/kernlap-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    const char *side = path_join(arena, root, "base[1]"), *path = path_join(arena, side, "out.json");
    struct result_files files = {.pattern = "out.json",
                                 .work_folder = side,
                                 .job_folder = root,
                                 .options = &(struct read_options){0},
                                 .masker = masker_new(arena)};
    struct written_files written = {0};
    struct strings warnings = {0};
    struct error err;
    assert_int_equal(file_replace(path, "old", 3, &err), 0);
    assert_int_equal(result_files_clear(arena, &files, &err), 0);
    assert_false(file_exists(path));
    assert_int_equal(file_replace(path, "new", 3, &err), 0);
    assert_int_equal(result_files_take(arena, &files, path_join(arena, root, "001"), &written, &err), 0);
    result_files_restore(arena, &files, &warnings);
    assert_int_equal(written.count, 1);
    assert_string_equal(contents(path_join(arena, root, "001.1-out.json")), "new");
    assert_string_equal(contents(path), "old");
    folder_remove(root);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_keeps_the_order_and_shares_the_runs),
        cmocka_unit_test(no_part_of_a_document_passes_for_the_whole),
        cmocka_unit_test(a_pair_or_a_mark_may_lie_across_pieces),
        cmocka_unit_test(thousands_come_in_threes),
        cmocka_unit_test(files_are_found_in_the_folder_where_the_command_ran),
    };
    return RUN_TESTS(tests);
}
