#include "harness/npy.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied without swapping their bytes");

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, VERSION_BYTES = 2, LONGEST_HEADER = 4096, HEADER_ALIGNMENT = 64 };

static const struct {
    const char *name, *descr;
} types[] = {
    [ELEMENT_FLOAT32] = {"float32", "<f4"},
    [ELEMENT_INT32] = {"int32", "<i4"},
};

const char *npy_path(struct arena *arena, const char *folder, const char *name) {
    return path_join(arena, folder, arena_printf(arena, "%s.npy", name));
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

/* The header is a Python dictionary. Gives the start of a key's value, or NULL. */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found)
        return NULL;
    found += strlen(key);
    if (*found != '\'' && *found != '"')
        return NULL;
    found = skip_spaces(found + 1);
    return *found == ':' ? skip_spaces(found + 1) : NULL;
}

static int parse_extents(struct extents *extents, const char *text, struct error *err) {
    *extents = (struct extents){0};
    if (*text != '(')
        return fail_input(err, "the shape is not a tuple of sizes");
    for (text = skip_spaces(text + 1); *text != ')';) {
        if (extents->rank == MOST_AXES)
            return fail_input(err, "the shape has more than %d axes", MOST_AXES);
        char *end;
        extents->sizes[extents->rank++] = strtoull(text, &end, 10);
        const char *after = skip_spaces(end);
        if (!isdigit((unsigned char)*text) || (*after != ',' && *after != ')'))
            return fail_input(err, "the shape is not a tuple of sizes");
        text = skip_spaces(after + (*after == ','));
    }
    return 0;
}

static int parse_header(struct extents *extents, const char *header, enum element_type type,
                        struct error *err) {
    const char *descr = value_of(header, "descr"), *fortran_order = value_of(header, "fortran_order");
    const char *shape = value_of(header, "shape");
    if (!descr || !*descr || !fortran_order || !shape)
        return fail_input(err, "the header lacks one of descr, fortran_order and shape");
    size_t length = strcspn(++descr, "'\"");
    if (length != strlen(types[type].descr) || !text_starts_with(descr, types[type].descr))
        return fail_input(err, "the elements are '%.*s', but must be %s ('%s')", (int)length, descr,
                          types[type].name, types[type].descr);
    if (!text_starts_with(fortran_order, "False"))
        return fail_input(err, "the elements are in Fortran order, but must be in C order");
    return parse_extents(extents, shape, err);
}

/* Leaves the file at its first element. */
static int read_header(struct extents *extents, FILE *file, enum element_type type, struct error *err) {
    struct stat status;
    if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
        return fail_input(err, "is not a regular file");
    unsigned char start[MAGIC_BYTES + VERSION_BYTES];
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return fail_input(err, "is not a .npy file");
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail_input(err, "has format version %d; only 1 to 3 are known", version);
    size_t length = 0;
    char header[LONGEST_HEADER + 1] = "";
    if (fread(&length, version == 1 ? 2 : 4, 1, file) != 1)
        return fail_input(err, "ends inside its header");
    if (length > LONGEST_HEADER)
        return fail_input(err, "has a header of %zu bytes; the limit is %d", length, LONGEST_HEADER);
    if (fread(header, 1, length, file) != length)
        return fail_input(err, "ends inside its header");
    if (parse_header(extents, header, type, err))
        return -1;
    double wanted = extents_product(extents) * ELEMENT_BYTES, held = (double)(status.st_size - ftello(file));
    if (held != wanted)
        return fail_input(err, "holds %.0f bytes of elements, but its shape needs %.0f", held, wanted);
    return 0;
}

static FILE *open_elements(struct extents *extents, const char *path, enum element_type type,
                           struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* opening a named pipe must not hang */
    FILE *file = fd < 0 ? NULL : fdopen(fd, "rb");
    if (!file) {
        error_set(err, EXIT_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
        if (fd >= 0)
            close(fd);
    } else if (read_header(extents, file, type, err)) {
        error_prefix(err, "%s", path);
        fclose(file);
        file = NULL;
    }
    return file;
}

int npy_read_extents(struct extents *extents, const char *path, enum element_type type, struct error *err) {
    FILE *file = open_elements(extents, path, type, err);
    if (!file)
        return -1;
    fclose(file);
    return 0;
}

int npy_read(void *elements, const char *path, enum element_type type, const struct extents *extents,
             struct error *err) {
    struct extents found;
    FILE *file = open_elements(&found, path, type, err);
    if (!file)
        return -1;
    struct arena scratch = {0};
    size_t count = (size_t)extents_product(extents);
    int result = 0;
    if (!extents_equal(&found, extents))
        result = fail_input(err, "%s: has shape %s, but must have %s", path, extents_text(&scratch, &found),
                            extents_text(&scratch, extents));
    else if (fread(elements, ELEMENT_BYTES, count, file) != count)
        result = fail_input(err, "%s: cannot read: %s", path, ferror(file) ? strerror(errno) : "it shrank");
    arena_free(&scratch);
    fclose(file);
    return result;
}

static struct text header_for(struct arena *arena, enum element_type type, const struct extents *extents) {
    enum { PREFIX_BYTES = MAGIC_BYTES + VERSION_BYTES + 2 };
    const char *dictionary = arena_printf(arena, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                                          types[type].descr, extents_text(arena, extents));
    size_t length =
        ((PREFIX_BYTES + strlen(dictionary)) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT - PREFIX_BYTES;
    const char version_and_length[] = {1, 0, (char)(length & 0xff), (char)(length >> 8)};
    struct text header = {.arena = arena};
    text_add(&header, MAGIC);
    text_add_bytes(&header, version_and_length, sizeof version_and_length);
    text_add(&header, arena_printf(arena, "%-*s\n", (int)length - 1, dictionary));
    return header;
}

int npy_write(const char *path, const void *elements, enum element_type type, const struct extents *extents,
              struct error *err) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_system(err, "%s: cannot write: %s", path, strerror(errno));
    struct arena scratch = {0};
    struct text header = header_for(&scratch, type, extents);
    size_t bytes = (size_t)extents_product(extents) * ELEMENT_BYTES;
    int cause =
        file_write_all(fd, header.bytes, header.length) || file_write_all(fd, elements, bytes) ? errno : 0;
    if (close(fd) && !cause)
        cause = errno;
    arena_free(&scratch);
    if (!cause)
        return 0;
    unlink(path);
    return fail_system(err, "%s: cannot write: %s", path, strerror(cause));
}
