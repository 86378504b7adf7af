/* Files of results, and the decoding below them. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "../properties.h"
#include "base/file.h"
#include "formats/decode.h"
#include "formats/formats.h"
#include "formats/readers.h"
#include "targets.h"

/* Lines of NAME=VALUE, as a suite's `format-options` gives them. */
static bool take_options(struct trial *trial, struct read_options *options) {
    char *lines = trial_part(trial).bytes;
    for (char *value; (value = strsep(&lines, "\n"));) {
        const char *name = strsep(&value, "=");
        const struct named_list option = {name, {(const char *[]){value}, 1, 1}};
        if (value && *value && text_is_utf8(value) &&
            refused(trial, read_options_set(trial->arena, options, &option, &trial->err), NULL))
            return false;
    }
    return !refused(trial, read_options_check(trial->arena, options, &trial->err), NULL);
}

static void require_valid_proposal(struct trial *trial, const char *path,
                                   const struct read_options *proposal) {
    REQUIRE_THAT(read_options_check(trial->arena, proposal, &trial->err) == 0, trial->err.message);
    refused(trial,
            formats_read(trial->arena, &(struct row_table){0}, path, proposal, &(struct read_report){0},
                         &trial->err),
            path);
}

/* The parts are a file, and its options. A target that is named after a reader names the format too. */
void fuzz_reader(struct trial *trial) {
    const char *path = trial_file(trial, "results");
    struct read_options options = {.format = reader_named(trial->target) ? trial->target : NULL};
    struct read_report report = {0};
    struct records runs = {0};
    if (!take_options(trial, &options))
        return;
    if (refused(trial, formats_read_runs(trial->arena, &runs, path, &options, &report, &trial->err), path)) {
        if (report.proposal.values.count)
            require_valid_proposal(trial, path, &report.proposal);
        return;
    }
    REQUIRE(runs.count && reader_named(report.format));
    EACH (run, &runs)
        require_usable_record(trial, run);
}

static int gather(void *text, const char *bytes, size_t length, struct error *err) {
    (void)err;
    REQUIRE(!memchr(bytes, 0, length));
    text_add_bytes(text, bytes, length);
    return 0;
}

/* NULL if it is refused. */
static const char *decoded(struct trial *trial, const struct text *file, unsigned piece_bytes) {
    struct text text = {.arena = trial->arena};
    int fd = memfd_create("file", 0);
    REQUIRE(fd >= 0 && file_write_all(fd, text_string(file), file->length) == 0);
    const struct source source = {.path = arena_printf(trial->arena, "/proc/self/fd/%d", fd),
                                  .name = "file",
                                  .piece_bytes = piece_bytes};
    int result = decode_file(&source, gather, &text, &trial->err);
    close(fd);
    return refused(trial, result, "file") ? NULL : text_string(&text);
}

static struct text gzipped(struct arena *arena, const struct text *file) {
    z_stream stream = {.next_in = (const Bytef *)file->bytes, .avail_in = (uInt)file->length};
    REQUIRE(deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, file->length);
    char *bytes = arena_alloc(arena, stream.avail_out, 1);
    stream.next_out = (Bytef *)bytes;
    REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END && deflateEnd(&stream) == Z_OK);
    return (struct text){arena, bytes, stream.total_out, 0};
}

static void add_utf16_unit(struct text *out, unsigned unit) {
    text_add_bytes(out, (const char[]){(char)(unit & 0xff), (char)(unit >> 8)}, 2);
}

static struct text as_utf16(struct arena *arena, const char *text) {
    struct text out = {.arena = arena};
    add_utf16_unit(&out, 0xfeff);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned more = (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0), code = *at++ & (0x7fU >> more);
        while (more--)
            code = code << 6 | (*at++ & 0x3f);
        if (code > 0xffff)
            add_utf16_unit(&out, 0xd800 | (code - 0x10000) >> 10);
        add_utf16_unit(&out, code > 0xffff ? 0xdc00 | (code & 0x3ff) : code);
    }
    return out;
}

/* What a file says does not depend on how it was saved. */
void fuzz_decoding(struct trial *trial) {
    enum { SMALL_PIECE = 6 }; /* so that pieces end all over the text */
    const char *text = decoded(trial, &trial->rest, 0);
    if (!text_starts_with(trial->whole, "\x1f\x8b")) {
        struct text packed = gzipped(trial->arena, &trial->rest);
        const char *unpacked = decoded(trial, &packed, SMALL_PIECE);
        REQUIRE(!text == !unpacked);
        REQUIRE_SAME(trial, text, unpacked);
        packed.length--;
        REQUIRE(!decoded(trial, &packed, SMALL_PIECE));
    }
    if (text && text_is_utf8(text) && !strstr(text, BYTE_ORDER_MARK)) {
        struct text wide = as_utf16(trial->arena, text);
        const char *narrow = decoded(trial, &wide, SMALL_PIECE);
        REQUIRE_THAT(narrow, trial->err.message);
        REQUIRE_SAME(trial, text, narrow);
    }
}
