#include "formats/decode.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>
#include <zlib.h>

/* Beyond this size, gzip data may not grow by more than this factor. Real results grow 5 to 100 times. */
enum { GZIP_FREE_BYTES = 32 << 20, GZIP_MOST_GROWTH = 300 };

/* A piece leaves room for the first bytes of a character that the piece before it ended with. */
enum { USUAL_PIECE_BYTES = 32768, MOST_HELD_BYTES = 2 };

struct decoder {
    const struct source *source;
    text_sink *sink;
    void *context;
    enum encoding encoding;
    size_t newlines;
    bool in_line; /* the text so far does not end at the start of a line */
};

static int deliver_utf8(struct decoder *decoder, char *bytes, size_t length, struct error *err) {
    const char *nul = decoder->source->may_hold_nul ? NULL : memchr(bytes, '\0', length);
    const char *end = nul ? nul : bytes + length;
    for (const char *at = bytes; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        decoder->newlines++;
    if (nul)
        return fail_input(err,
                          "%s:%zu: control characters such as NUL are not text; this may be UTF-16 without a "
                          "byte-order mark, so save the file as UTF-8",
                          decoder->source->name, decoder->newlines + 1);
    if (!length)
        return 0;
    bool starts_line = !decoder->in_line;
    decoder->in_line = !strchr("\r\n", bytes[length - 1]);
    return decoder->sink(decoder->context, bytes, text_drop_marks(bytes, length, starts_line), err);
}

/* iconv would do too, but it loads its converters at run time, which a static program cannot. */
static int deliver_utf16(struct decoder *decoder, void *bytes, size_t length, struct error *err) {
    uint16_t *units = bytes;
    for (size_t i = 0; i < length / 2; i++)
        units[i] = decoder->encoding == ENCODING_UTF_16_BIG ? be16toh(units[i]) : le16toh(units[i]);
    size_t utf8_length = 0;
    uint8_t *utf8 = length % 2 ? NULL : u16_to_u8(units, length / 2, NULL, &utf8_length);
    if (!utf8)
        return fail_input(err, "%s: its UTF-16 text is cut short or damaged", decoder->source->name);
    int result = deliver_utf8(decoder, (char *)utf8, utf8_length, err);
    free(utf8);
    return result;
}

/* Returns how many of a full piece's last bytes must wait for the next: half of a UTF-16 pair, or what may be
 * the start of a UTF-8 mark. */
static size_t unfinished_bytes(enum encoding encoding, const char *end) {
    if (encoding != ENCODING_UTF_8) {
        char high_byte = end[encoding == ENCODING_UTF_16_BIG ? -2 : -1];
        return (high_byte & 0xfc) == 0xd8 ? 2 : 0;
    }
    if (memcmp(end - 2, BYTE_ORDER_MARK, 2) == 0)
        return 2;
    return end[-1] == BYTE_ORDER_MARK[0] ? 1 : 0;
}

static int check_growth(const struct source *source, gzFile file, struct error *err) {
    if (source->may_grow_freely || gzdirect(file) || gztell(file) <= GZIP_FREE_BYTES)
        return 0;
    if (gzoffset(file) < 0)
        return fail_input(err, "%s: gzip data from a pipe may unpack to %d MiB at most; gunzip it first",
                          source->name, GZIP_FREE_BYTES >> 20);
    if (gztell(file) > gzoffset(file) * GZIP_MOST_GROWTH)
        return fail_input(err,
                          "%s: unpacks to more than %d times its size; if that is right, gunzip it first",
                          source->name, GZIP_MOST_GROWTH);
    return 0;
}

static int check_ending(const char *name, gzFile file, int fd, struct error *err) {
    int cause = errno, code;
    gzerror(file, &code);
    if (code == Z_ERRNO)
        return fail_input(err, "%s: cannot read: %s", name, strerror(cause));
    if (code == Z_BUF_ERROR)
        return fail_input(err, "%s: is truncated: its gzip data is cut short", name);
    /* zlib passes over lines that were appended to a gzip file, which must not be lost unseen. A proper one
     * ends with the size of its last part, which cannot be more than the whole. */
    uint32_t last_size = 0;
    bool has_appendix = !gzdirect(file) && lseek(fd, -(off_t)sizeof last_size, SEEK_END) >= 0 &&
                        read(fd, &last_size, sizeof last_size) > 0 && le32toh(last_size) > gztell(file);
    if (code != Z_OK || has_appendix)
        return fail_input(err, "%s: its gzip data is damaged, or something else follows it", name);
    return 0;
}

static int decode_pieces(struct decoder *decoder, gzFile file, struct arena *scratch, struct error *err) {
    unsigned wanted = decoder->source->piece_bytes ? decoder->source->piece_bytes : USUAL_PIECE_BYTES;
    char *piece = arena_resize(scratch, NULL, wanted + MOST_HELD_BYTES);
    size_t held = 0;
    for (bool is_first = true;; is_first = false) {
        int got = gzread(file, piece + held, wanted);
        if (got < 0 || (got == 0 && !held))
            return 0;
        if (is_first && got >= 2 && memcmp(piece, "\xff\xfe", 2) == 0)
            decoder->encoding = ENCODING_UTF_16_LITTLE;
        if (is_first && got >= 2 && memcmp(piece, "\xfe\xff", 2) == 0)
            decoder->encoding = ENCODING_UTF_16_BIG;
        if (check_growth(decoder->source, file, err))
            return -1;
        size_t length = held + (size_t)got;
        held = (unsigned)got == wanted ? unfinished_bytes(decoder->encoding, piece + length) : 0;
        int result = decoder->encoding == ENCODING_UTF_8 ? deliver_utf8(decoder, piece, length - held, err)
                                                         : deliver_utf16(decoder, piece, length - held, err);
        if (result)
            return result;
        memmove(piece, piece + length - held, held);
    }
}

int decode_file(const struct source *source, text_sink *sink, void *context, struct error *err) {
    int fd = text_equal(source->path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                           : open(source->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_input(err, "%s: cannot read: %s", source->name, strerror(errno));
    gzFile file = gzdopen(fd, "rb"); /* it gives data that is not gzipped as it is */
    if (!file)
        abort(); /* only for lack of memory */
    struct arena scratch = {0};
    struct decoder decoder = {
        .source = source, .sink = sink, .context = context, .encoding = source->encoding};
    int result = decode_pieces(&decoder, file, &scratch, err);
    if (result == 0)
        result = check_ending(source->name, file, fd, err);
    gzclose(file);
    arena_free(&scratch);
    return result;
}

struct whole_file {
    struct text *contents;
    const char *path;
    size_t limit;
};

static int append(void *context, const char *bytes, size_t length, struct error *err) {
    const struct whole_file *file = context;
    if (file->contents->length + length > file->limit)
        return fail_input(err, "%s: is larger than the limit of %zu MiB", file->path, file->limit >> 20);
    text_add_bulk(file->contents, bytes, length);
    return 0;
}

int decode_whole_file(struct text *contents, const char *path, size_t limit, struct error *err) {
    return decode_file(&(struct source){.path = path, .name = path}, append,
                       &(struct whole_file){contents, path, limit}, err);
}
