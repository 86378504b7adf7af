#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __has_feature /* clang's way to say it */
#if __has_feature(address_sanitizer) && !defined __SANITIZE_ADDRESS__
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

/* Under ASan each allocation is a block of its own, or overruns would land unseen in a neighbour. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0, ALIGNMENT = 1 };
#else
enum { BLOCK_BYTES = 32 * 1024, ALIGNMENT = alignof(double) };
#endif

struct arena_block {
    struct arena_block *older;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
};

static _Noreturn void out_of_memory(void) {
    fputs("out of memory\n", stderr);
    abort();
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size)
        out_of_memory();
    size_t wanted = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->newest;
    if (!block || block->size - block->used < wanted) {
        size_t room = wanted > BLOCK_BYTES ? wanted : BLOCK_BYTES;
        block = calloc(1, sizeof *block + room);
        if (!block)
            out_of_memory();
        block->size = room;
        block->older = arena->newest;
        arena->newest = block;
    }
    block->used += wanted;
    return block->bytes + block->used - wanted;
}

void *arena_resize(struct arena *arena, void *bytes, size_t size) {
    struct arena_block **link = &arena->newest;
    while (bytes && (*link)->bytes != bytes)
        link = &(*link)->older;
    struct arena_block *older = bytes ? (*link)->older : *link;
    struct arena_block *block =
        size > SIZE_MAX / 2 ? NULL : realloc(bytes ? *link : NULL, sizeof *block + size);
    if (!block)
        out_of_memory();
    block->older = older;
    block->used = block->size = size;
    *link = block;
    return block->bytes;
}

void arena_take(struct arena *arena, struct arena *other) {
    struct arena_block **oldest = &other->newest;
    while (*oldest)
        oldest = &(*oldest)->older;
    *oldest = arena->newest;
    arena->newest = other->newest;
    other->newest = NULL;
}

void arena_free(struct arena *arena) {
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

char *arena_copy_bytes(struct arena *arena, const char *bytes, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), bytes, length);
}

char *arena_copy(struct arena *arena, const char *text) {
    return text ? arena_copy_bytes(arena, text, strlen(text)) : NULL;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();
    char *copy = arena_copy_bytes(arena, text, (size_t)length);
    free(text);
    return copy;
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 1;
    void *larger = arena_alloc(arena, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}
