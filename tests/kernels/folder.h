/* A temporary folder for a test, which is removed with all that it holds. */
#ifndef KERNLAP_TESTS_KERNELS_FOLDER_H
#define KERNLAP_TESTS_KERNELS_FOLDER_H

#include "testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"

struct folder {
    struct arena arena;
    const char *path;
};

static inline int make_folder(void **state) {
    static struct folder folder;
    const char *parent = getenv("TMPDIR");
    folder.path = mkdtemp(arena_printf(&folder.arena, "%s/kernlap-XXXXXX", parent ? parent : "/tmp"));
    *state = &folder;
    return folder.path ? 0 : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static inline int remove_folder(void **state) {
    struct folder *folder = *state;
    int result = nftw(folder->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(&folder->arena);
    return result;
}

/* Returns the file's path. */
static inline const char *put_file(struct folder *folder, const char *name, const char *bytes,
                                   size_t length) {
    struct error err;
    const char *path = path_join(&folder->arena, folder->path, name);
    assert_int_equal(folder_make(path_folder(&folder->arena, path), &err), 0);
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    return path;
}

/* A test whose state is a struct folder. */
#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

#endif
