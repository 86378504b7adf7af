#include "run/live_lines.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "mask/copy.h"
#include "results/result_lines.h"

struct live_lines live_lines_watch(const struct masker *masker, const char *from, const char *to) {
    /* inotify would do, but closing it takes milliseconds, which is longer than a short unit. */
    struct arena scratch = {0};
    int folder = open(path_folder(&scratch, from), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    fcntl(folder, F_NOTIFY, DN_MODIFY | DN_RENAME | DN_DELETE | DN_MULTISHOT);
    arena_free(&scratch);
    return (struct live_lines){
        .from = from, .to = to, .stream = {.masker = masker, .style = MASK_DATA}, .target = -1};
}

static bool was_only_added_to(const struct live_lines *live, int source, const struct stat *file) {
    char tail[sizeof live->tail];
    ssize_t got = pread(source, tail, live->tail_length, live->copied - (off_t)live->tail_length);
    return file->st_ino == live->inode && got == (ssize_t)live->tail_length &&
           memcmp(tail, live->tail, live->tail_length) == 0;
}

static void start_again(struct live_lines *live) {
    mask_stream_free(&live->stream);
    live->copied = 0;
    live->tail_length = 0;
    live->given_up |= live->target >= 0 && ftruncate(live->target, 0) != 0;
}

static void remember_tail(struct live_lines *live, const char *block, size_t length) {
    live->tail_length = length < sizeof live->tail ? length : sizeof live->tail;
    memcpy(live->tail, block + length - live->tail_length, live->tail_length);
    live->copied += (off_t)length;
}

static void append(struct live_lines *live, const struct text *masked) {
    if (!masked->length)
        return;
    if (live->target < 0)
        live->target = open(live->to, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    live->given_up = live->target < 0 || file_write_all(live->target, masked->bytes, masked->length) != 0;
}

/* A file that is gzipped or in UTF-16 has no lines that could be masked one by one. */
static bool is_plain_text(int source) {
    char start[4];
    ssize_t got = pread(source, start, sizeof start, 0);
    return got > 0 && !mask_needs_decoding(start, (size_t)got);
}

static void copy_new_bytes(struct live_lines *live, int source) {
    char block[65536];
    while (!live->given_up && live->copied < MOST_RESULT_BYTES) {
        ssize_t got = pread(source, block, sizeof block, live->copied);
        if (got <= 0)
            return;
        remember_tail(live, block, (size_t)got);
        append(live, mask_stream_add(&live->stream, block, (size_t)got));
    }
}

void live_lines_update(struct live_lines *live) {
    struct stat file;
    bool exists = lstat(live->from, &file) == 0 && S_ISREG(file.st_mode);
    int source = exists ? open(live->from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (live->copied && (source < 0 || !was_only_added_to(live, source, &file)))
        start_again(live);
    if (source < 0)
        return;
    live->inode = file.st_ino;
    if (is_plain_text(source))
        copy_new_bytes(live, source);
    close(source);
}
