#include "trial.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define PART_END "\n====\n"

static int report_fd = STDERR_FILENO;
static char *folder;

void trial_keep_stderr(void) {
    report_fd = dup(STDERR_FILENO);
}

void trial_fail(const char *file, int line, const char *property, const char *detail) {
    dprintf(report_fd, "%s:%d: this does not hold: %s\n%s\n", file, line, property, detail);
    abort();
}

bool refused(const struct trial *trial, int result, const char *place) {
    if (result >= 0)
        return false;
    const struct error *err = &trial->err;
    REQUIRE_THAT(err->status == EXIT_BAD_INPUT && *err->message, err->message);
    REQUIRE_THAT(!place || strstr(err->message, place), err->message);
    return true;
}

void trial_run(const char *target, const char *bytes, size_t length) {
    fuzz_target *run = target_named(target);
    REQUIRE_THAT(run, target);
    struct arena arena = {0};
    struct trial trial = {&arena, target, .rest.arena = &arena};
    text_add_bytes(&trial.rest, length ? bytes : "", length);
    trial.whole = trial.rest.bytes;
    run(&trial);
    arena_free(&arena);
}

struct text trial_part(struct trial *trial) {
    struct text *rest = &trial->rest, part = {.arena = trial->arena};
    const char *end = memmem(rest->bytes, rest->length, PART_END, strlen(PART_END));
    text_add_bytes(&part, rest->bytes, end ? (size_t)(end - rest->bytes) : rest->length);
    size_t taken = part.length + (end ? strlen(PART_END) : 0);
    rest->bytes += taken;
    rest->length -= taken;
    return part;
}

static void remove_scratch(void) {
    folder_remove(folder);
    free(folder);
}

const char *trial_path(struct trial *trial, const char *name) {
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        REQUIRE(asprintf(&folder, "%s/kernlap-fuzz-XXXXXX", parent ? parent : "/tmp") > 0 && mkdtemp(folder));
        atexit(remove_scratch);
    }
    return path_join(trial->arena, folder, name);
}

const char *trial_write(struct trial *trial, const char *name, const struct text *contents) {
    const char *path = trial_path(trial, name);
    unlink(path); /* some file systems flush a file that is truncated */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    REQUIRE_THAT(fd >= 0 && file_write_all(fd, text_string(contents), contents->length) == 0, path);
    close(fd);
    return path;
}

const char *trial_file(struct trial *trial, const char *name) {
    struct text part = trial_part(trial);
    return trial_write(trial, name, &part);
}

struct text trial_read(struct trial *trial, const char *path) {
    struct text contents = {.arena = trial->arena};
    REQUIRE_SUCCESS(trial, file_read(&contents, path, INT32_MAX, &trial->err));
    return contents;
}
