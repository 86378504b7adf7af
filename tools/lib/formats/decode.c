#include "formats/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

enum { BLOCK = 32768, GZIP_WINDOW = 16 + MAX_WBITS, UTF_16_MARK = 0xfeff };

enum encoding { UNDECIDED, UTF_8, UTF_16_LITTLE, UTF_16_BIG };

/* Every block but the last is full, so marks at the start and UTF-16's pairs of bytes are never split. */
struct decoder {
    const char *name;
    text_sink *sink;
    void *context;
    bool started, gzip, in_member;
    z_stream stream;
    uint64_t packed, unpacked;
    unsigned char inflated[BLOCK];
    size_t inflated_length;
    enum encoding encoding;
    uint32_t high_surrogate;
    size_t newlines;
};

static int deliver(struct decoder *decoder, const unsigned char *bytes, size_t length, struct error *err) {
    const unsigned char *nul = memchr(bytes, 0, length), *end = nul ? nul : bytes + length;
    for (const unsigned char *at = bytes; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        decoder->newlines++;
    if (nul)
        return fail_input(err, "%s:%zu: control characters such as NUL are not text; save the file as UTF-8",
                          decoder->name, decoder->newlines + 1);
    return decoder->sink(decoder->context, (const char *)bytes, length, err);
}

static size_t put_utf8(unsigned char *out, uint32_t code) {
    static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = 0x80 | (code & 0x3f);
    out[0] = (unsigned char)(lead[length] | code);
    return length;
}

static int broken_utf16(const struct decoder *decoder, struct error *err) {
    return fail_input(err, "%s: its UTF-16 text is cut short or damaged", decoder->name);
}

/* iconv would do, but it loads its converters at run time, which a static program cannot. */
static int take_utf16(struct decoder *decoder, const unsigned char *bytes, size_t length, struct error *err) {
    unsigned char out[2 * BLOCK];
    size_t used = 0, high_byte = decoder->encoding == UTF_16_LITTLE;
    if (length % 2)
        return broken_utf16(decoder, err);
    for (size_t i = 0; i < length; i += 2) {
        uint32_t code = (uint32_t)bytes[i + high_byte] << 8 | bytes[i + !high_byte];
        bool high = (code & 0xfc00) == 0xd800, low = (code & 0xfc00) == 0xdc00;
        if (low != (decoder->high_surrogate != 0))
            return broken_utf16(decoder, err);
        if (low)
            code = 0x10000 + ((decoder->high_surrogate & 0x3ff) << 10 | (code & 0x3ff));
        decoder->high_surrogate = high ? code : 0;
        if (!high && code != UTF_16_MARK)
            used += put_utf8(out + used, code);
    }
    return deliver(decoder, out, used, err);
}

static bool starts_with(const unsigned char *bytes, size_t length, const char *mark) {
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static int take_text(struct decoder *decoder, const unsigned char *bytes, size_t length, struct error *err) {
    size_t mark = 0;
    if (decoder->encoding == UNDECIDED) {
        bool little = starts_with(bytes, length, "\xff\xfe") || (length > 1 && bytes[0] && !bytes[1]);
        bool big = starts_with(bytes, length, "\xfe\xff") || (length > 1 && !bytes[0] && bytes[1]);
        decoder->encoding = little ? UTF_16_LITTLE : big ? UTF_16_BIG : UTF_8;
        mark = starts_with(bytes, length, BYTE_ORDER_MARK) ? 3 : 0;
    }
    return decoder->encoding == UTF_8 ? deliver(decoder, bytes + mark, length - mark, err)
                                      : take_utf16(decoder, bytes, length, err);
}

static int flush_inflated(struct decoder *decoder, struct error *err) {
    size_t length = decoder->inflated_length;
    decoder->inflated_length = 0;
    decoder->unpacked += length;
    if (decoder->unpacked > GZIP_FREE_BYTES && decoder->unpacked > decoder->packed * GZIP_MOST_GROWTH)
        return fail_input(err,
                          "%s: unpacks to more than %d times its size; if that is right, gunzip it first",
                          decoder->name, GZIP_MOST_GROWTH);
    return take_text(decoder, decoder->inflated, length, err);
}

static int take_gzip(struct decoder *decoder, const unsigned char *bytes, size_t length, struct error *err) {
    z_stream *stream = &decoder->stream;
    stream->next_in = bytes;
    stream->avail_in = (uInt)length;
    decoder->packed += length;
    while (stream->avail_in) {
        stream->next_out = decoder->inflated + decoder->inflated_length;
        stream->avail_out = (uInt)(BLOCK - decoder->inflated_length);
        int status = inflate(stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            return fail_input(err, "%s: its gzip data is damaged: %s", decoder->name,
                              stream->msg ? stream->msg : zError(status));
        decoder->inflated_length = BLOCK - stream->avail_out;
        decoder->in_member = status == Z_OK;
        if (status == Z_STREAM_END) /* `cat a.gz b.gz` is one file */
            inflateReset(stream);
        if (!stream->avail_out && flush_inflated(decoder, err))
            return -1;
    }
    return 0;
}

static int take_block(struct decoder *decoder, const unsigned char *bytes, size_t length, struct error *err) {
    if (!decoder->started && starts_with(bytes, length, "\x1f\x8b")) {
        if (inflateInit2(&decoder->stream, GZIP_WINDOW) != Z_OK)
            abort(); /* only for lack of memory */
        decoder->gzip = true;
    }
    decoder->started = true;
    return decoder->gzip ? take_gzip(decoder, bytes, length, err) : take_text(decoder, bytes, length, err);
}

static int finish(struct decoder *decoder, int result, struct error *err) {
    if (decoder->gzip) {
        if (result == 0)
            result = decoder->in_member ? fail_input(err, "%s: its gzip data is cut short", decoder->name)
                                        : flush_inflated(decoder, err);
        inflateEnd(&decoder->stream);
    }
    return result == 0 && decoder->high_surrogate ? broken_utf16(decoder, err) : result;
}

int decode_bytes(const char *name, const char *bytes, size_t length, text_sink *sink, void *context,
                 struct error *err) {
    struct decoder decoder = {.name = name, .sink = sink, .context = context};
    int result = 0;
    for (size_t at = 0; result == 0 && at < length; at += BLOCK)
        result = take_block(&decoder, (const unsigned char *)bytes + at,
                            length - at < BLOCK ? length - at : BLOCK, err);
    return finish(&decoder, result, err);
}

/* A pipe gives what it has, which may be a single byte. */
static ssize_t read_block(int fd, unsigned char *block) {
    ssize_t length = 0, got = 0;
    while (length < BLOCK && (got = read(fd, block + length, (size_t)(BLOCK - length))) > 0)
        length += got;
    return got < 0 ? -1 : length;
}

int decode_file(const char *path, text_sink *sink, void *context, struct error *err) {
    int fd =
        text_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_input(err, "%s: cannot read: %s", path, strerror(errno));
    struct decoder decoder = {.name = path, .sink = sink, .context = context};
    unsigned char block[BLOCK];
    int result = 0;
    for (ssize_t got = BLOCK; result == 0 && got == BLOCK;) {
        got = read_block(fd, block);
        result = got < 0 ? fail_input(err, "%s: cannot read: %s", path, strerror(errno))
                         : take_block(&decoder, block, (size_t)got, err);
    }
    close(fd);
    return finish(&decoder, result, err);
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
    return decode_file(path, append, &(struct whole_file){contents, path, limit}, err);
}
