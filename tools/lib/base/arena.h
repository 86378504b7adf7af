/* Memory that is freed all at once, and lists that grow in it. Running out of memory aborts. */
#ifndef KERNLAP_BASE_ARENA_H
#define KERNLAP_BASE_ARENA_H

#include <stddef.h>

#include "base/error.h"

/* A zeroed struct is an empty arena. */
struct arena {
    struct arena_block *newest;
};

/* Zeroed room for `count` elements; never NULL. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void arena_free(struct arena *arena);

/* Moves all of `other` into `arena`, and leaves it empty. Pointers stay valid. */
void arena_take(struct arena *arena, struct arena *other);

/* For an array that may grow huge: unlike a list, it leaves no outgrown copy behind. `bytes` is NULL or an
 * earlier result, which is then invalid. The added room is not zeroed. */
void *arena_resize(struct arena *arena, void *bytes, size_t size) __attribute__((returns_nonnull));

/* NULL stays NULL. */
char *arena_copy(struct arena *arena, const char *text);
char *arena_copy_bytes(struct arena *arena, const char *bytes, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* The members of a list. A zeroed one is empty. Pushing moves the items, so keep no pointer to them. */
#define LIST_OF(type)                                                                                        \
    type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                            \
    size_t count, capacity

#define LIST_PUSH(arena, list, ...)                                                                          \
    do {                                                                                                     \
        (list)->items =                                                                                      \
            arena_make_room(arena, (list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items);  \
        (list)->items[(list)->count] = (__VA_ARGS__);                                                        \
        (list)->count++;                                                                                     \
    } while (0)

#define LIST_SORT(list, compare) sort_items((list)->items, (list)->count, sizeof *(list)->items, compare)

/* Loops with `item` pointing at each element in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
#define EACH(item, list)                                                                                     \
    for (__typeof__(*(list)->items) *item = (list)->items; item && item < (list)->items + (list)->count;     \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* qsort that accepts an empty list's NULL. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
