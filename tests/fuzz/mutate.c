/* Most changes to a byte of JSON or YAML end in the library's syntax error, and never reach our code. So
 * three mutations in four change, drop or repeat a whole value instead. */
#include <stdint.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

#define PUNCTUATION ",:;{}[]\" \t\r\n"

struct span {
    size_t start, end;
};

struct mutation {
    struct arena *arena;
    const char *text;
    uint64_t random;
    LIST_OF(struct span); /* each string, bare word and bracketed whole */
};

static size_t pick(struct mutation *mutation, size_t count) {
    return hash_mix(mutation->random++) % count;
}

static void find_values(struct mutation *mutation) {
    enum { DEEPEST = 32 };
    const char *text = mutation->text;
    size_t opened[DEEPEST], depth = 0;
    for (size_t at = 0, end; text[at]; at = end) {
        end = at + 1;
        if (strchr("{[", text[at]) && depth < DEEPEST) {
            opened[depth++] = at;
        } else if (strchr("}]", text[at]) && depth) {
            LIST_PUSH(mutation->arena, mutation, (struct span){opened[--depth], end});
        } else if (text[at] == '"' || !strchr(PUNCTUATION, text[at])) {
            end += strcspn(text + end, text[at] == '"' ? "\"\n" : PUNCTUATION);
            end += text[at] == '"' && text[end] == '"';
            LIST_PUSH(mutation->arena, mutation, (struct span){at, end});
        }
    }
}

static const char *text_of(const struct mutation *mutation, struct span span) {
    return arena_copy_bytes(mutation->arena, mutation->text + span.start, span.end - span.start);
}

/* libFuzzer's own mutation, which knows the dictionary and what the code compared with, inside the quotes. */
static const char *mutated_within(struct mutation *mutation, const char *value) {
    enum { ROOM = 40 };
    size_t quotes = *value == '"' && value[1], length = pick(mutation, 2) ? strlen(value) - 2 * quotes : 0;
    char *inner = memcpy(arena_alloc(mutation->arena, length + ROOM, 1), value + quotes, length);
    length = LLVMFuzzerMutate((uint8_t *)inner, length, length + ROOM);
    return arena_printf(mutation->arena, quotes ? "\"%.*s\"" : "%.*s", (int)length, inner);
}

static const char *replacement_for(struct mutation *mutation, struct span span) {
    static const char *const edges[] = {"0",          "-1",
                                        "-0.0",       "1",
                                        "0.5",        "1.7976931348623157e308",
                                        "-1e308",     "5e-324",
                                        "1e15",       "1e-9",
                                        "1e999",      "2147483647",
                                        "4294967296", "9223372036854775807",
                                        "NaN",        "-Infinity",
                                        "null",       "true",
                                        "false",      "[]",
                                        "{}",         "[[]]",
                                        "[{}]",       "[null]",
                                        "\"\"",       "\" \"",
                                        "\"=1\"",     "\"'\"",
                                        "\"\\n\"",    "\"\\r\\n\"",
                                        "\"a,\\\"\"", "\"\\ufeff\""};
    const char *value = text_of(mutation, span);
    switch (pick(mutation, 6)) {
    case 0:
    case 1:
        return edges[pick(mutation, COUNT_OF(edges))];
    case 2:
        return text_of(mutation, mutation->items[pick(mutation, mutation->count)]);
    case 3:
        return arena_printf(mutation->arena, "%s%c%s", value,
                            span.start && mutation->text[span.start - 1] != '\n' ? ',' : '\n', value);
    default:
        return mutated_within(mutation, value);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    struct arena arena = {0};
    struct mutation mutation = {&arena, arena_copy_bytes(&arena, (const char *)data, size), hash_mix(seed),
                                .count = 0};
    size_t result = 0;
    if (pick(&mutation, 4))
        find_values(&mutation);
    if (mutation.count) {
        struct span span = mutation.items[pick(&mutation, mutation.count)];
        const char *value = replacement_for(&mutation, span);
        size_t length = strlen(value), tail = size - span.end;
        if (span.start + length + tail <= most) {
            memmove(data + span.start + length, data + span.end, tail);
            memcpy(data + span.start, value, length); /* NOLINT(bugprone-not-null-terminated-result) */
            result = span.start + length + tail;
        }
    }
    arena_free(&arena);
    return result ? result : LLVMFuzzerMutate(data, size, most);
}
