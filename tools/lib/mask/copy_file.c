#include "mask/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/draft.h"
#include "base/file.h"
#include "formats/decode.h"

enum { BLOCK_BYTES = 65536, SAMPLE_BYTES = 4096, GZIP_TRAILER_BYTES = 8 };

struct copier {
    struct copying *copying;
    const char *from, *to;
    int source;
    int target;             /* -1 while it only looks for secrets */
    gzFile packer;          /* stands before the target, unless it is NULL */
    bool damaged;           /* the source's gzip data ended badly */
    enum encoding encoding; /* of a source without a byte-order mark */
    struct mask_stream stream;
};

/* Gives the source to take_block, in one of the ways in which it can be read. */
typedef int source_reader(struct copier *copier, struct error *err);

static bool is_gzip(const char *start, size_t length) {
    return length >= 2 && memcmp(start, "\x1f\x8b", 2) == 0;
}

bool mask_needs_decoding(const char *start, size_t length) {
    enum { FIRST_CHARACTERS = 4 };
    bool has_zero = memchr(start, '\0', length < FIRST_CHARACTERS ? length : FIRST_CHARACTERS);
    bool has_utf16_mark = length > 0 && (unsigned char)start[0] >= 0xfe;
    return is_gzip(start, length) || has_zero || has_utf16_mark;
}

static int cannot_read(const struct copier *copier, struct error *err) {
    return fail_input(err, "%s: cannot read: %s", copier->from, strerror(errno));
}

static int cannot_write(const struct copier *copier, struct error *err) {
    return fail_system(err, "%s: cannot write: %s", copier->to, strerror(errno));
}

static int write_masked(struct copier *copier, const struct text *masked, struct error *err) {
    if (copier->target < 0 || !masked->length)
        return 0;
    bool failed = copier->packer ? gzwrite(copier->packer, masked->bytes, (unsigned)masked->length) <= 0
                                 : file_write_all(copier->target, masked->bytes, masked->length) != 0;
    return failed ? cannot_write(copier, err) : 0;
}

static int take_block(void *context, const char *bytes, size_t length, struct error *err) {
    struct copier *copier = context;
    struct copying *copying = copier->copying;
    copying->stopped |= copying->must_stop && copying->must_stop(copying->context);
    if (copying->stopped)
        return fail_system(err, "%s: there was no time to copy it", copier->from);
    return write_masked(copier, mask_stream_add(&copier->stream, bytes, length), err);
}

static int read_as_it_is(struct copier *copier, struct error *err) {
    char block[BLOCK_BYTES];
    ssize_t got;
    for (off_t at = 0; (got = pread(copier->source, block, sizeof block, at)) > 0; at += got)
        if (take_block(copier, block, (size_t)got, err))
            return -1;
    return got < 0 ? cannot_read(copier, err) : 0;
}

static int read_unpacked(struct copier *copier, struct error *err) {
    gzFile file = gzopen(copier->from, "rbe");
    if (!file)
        return cannot_read(copier, err);
    char block[BLOCK_BYTES];
    int got = 0, result = 0;
    while (result == 0 && (got = gzread(file, block, sizeof block)) > 0)
        result = take_block(copier, block, (size_t)got, err);
    copier->damaged = gzclose(file) != Z_OK || got < 0;
    return result;
}

static int read_decoded(struct copier *copier, struct error *err) {
    const struct source source = {.path = copier->from, .name = copier->from, .encoding = copier->encoding};
    return decode_file(&source, take_block, copier, err);
}

/* Sets `hidden` to the number of secrets. */
static int run_pass(struct copier *copier, source_reader *read_source, enum mask_style style, size_t *hidden,
                    struct error *err) {
    copier->stream = (struct mask_stream){.masker = copier->copying->masker, .style = style};
    int result = read_source(copier, err);
    if (result == 0)
        result = write_masked(copier, mask_stream_end(&copier->stream), err);
    *hidden = copier->stream.hidden;
    mask_stream_free(&copier->stream);
    return result;
}

static bool shows_secret(struct copier *copier, source_reader *read_source, enum mask_style style) {
    struct error unreadable; /* in this way; the pass that copies reports a fault that lasts */
    size_t hidden;
    return run_pass(copier, read_source, style, &hidden, &unreadable) == 0 && hidden > 0;
}

struct method {
    source_reader *read_source;
    enum mask_style style;
    bool packs;
};

/* A file is unpacked or decoded for good only if that shows a secret, so that others stay as they are. */
static struct method choose_method(struct copier *copier, enum mask_style text_style) {
    char sample[SAMPLE_BYTES];
    ssize_t length = pread(copier->source, sample, sizeof sample, 0);
    bool is_packed = length > 0 && is_gzip(sample, (size_t)length);
    if (is_packed) {
        gzFile file = gzopen(copier->from, "rbe");
        length = gzread(file, sample, sizeof sample);
        gzclose(file);
    }
    bool has_zeros = length > 0 && memchr(sample, '\0', (size_t)length); /* it is binary, or UTF-16 */
    enum mask_style style = has_zeros ? MASK_BINARY : text_style;
    /* No reader takes UTF-16 without a mark, but a secret in it would still be published. */
    if (length >= 2 && !sample[0] != !sample[1])
        copier->encoding = sample[0] ? ENCODING_UTF_16_LITTLE : ENCODING_UTF_16_BIG;
    if (has_zeros && shows_secret(copier, read_decoded, text_style))
        return (struct method){read_decoded, text_style, is_packed};
    if (is_packed && shows_secret(copier, read_unpacked, style))
        return (struct method){read_unpacked, style, true};
    return (struct method){read_as_it_is, is_packed ? MASK_BINARY : style, false};
}

static int write_copy(struct copier *copier, struct method method, struct error *err) {
    size_t hidden;
    if (!method.packs)
        return run_pass(copier, method.read_source, method.style, &hidden, err);
    copier->packer = gzdopen(fcntl(copier->target, F_DUPFD_CLOEXEC, 0), "wb1");
    if (!copier->packer)
        return cannot_write(copier, err);
    int result = run_pass(copier, method.read_source, method.style, &hidden, err);
    if (gzclose(copier->packer) != Z_OK && result == 0)
        result = cannot_write(copier, err);
    /* Data that was cut short must not come out looking whole. */
    if (result == 0 && copier->damaged &&
        ftruncate(copier->target, lseek(copier->target, 0, SEEK_END) - GZIP_TRAILER_BYTES))
        result = cannot_write(copier, err);
    return result;
}

static int replace_target(struct copier *copier, struct method method, mode_t mode, struct error *err) {
    struct arena scratch = {0};
    struct draft draft;
    const char *stem = path_join(&scratch, path_folder(&scratch, copier->to), ".kernlap-draft");
    errno = draft_make(&scratch, &draft, stem, DRAFT_FILE);
    int result = errno ? cannot_write(copier, err) : 0;
    if (result == 0) {
        copier->target = draft.fd;
        if (mode & S_IXUSR)
            fchmod(draft.fd, mode & ACCESSPERMS);
        result = write_copy(copier, method, err);
        if (result == 0 && rename(draft.path, copier->to))
            result = cannot_write(copier, err);
        if (result)
            unlink(draft.path);
        close(draft.fd);
    }
    arena_free(&scratch);
    return result;
}

int mask_copy_file(struct copying *copying, const char *from, const char *to, enum mask_style style,
                   struct error *err) {
    struct copier copier = {.copying = copying, .from = from, .to = to, .target = -1};
    copier.source = open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (copier.source < 0)
        return cannot_read(&copier, err);
    struct stat source;
    int result = fstat(copier.source, &source) || !S_ISREG(source.st_mode)
                     ? fail_input(err, "%s: is not a regular file", from)
                     : replace_target(&copier, choose_method(&copier, style), source.st_mode, err);
    close(copier.source);
    return result;
}
